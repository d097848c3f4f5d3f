# What the host build and the board builds share: options, flags, and the library of base/ and proto/.
set(GPREMOTE_VERSION 0.1.0)
get_filename_component(GPREMOTE_ROOT ${CMAKE_CURRENT_LIST_DIR} DIRECTORY)

option(GPREMOTE_WERROR "Treat warnings as errors" OFF)
option(GPREMOTE_SANITIZE "Build with ASan and UBSan, for testing on this machine only" OFF)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(warnings -Wall -Wextra -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes -Wvla)
if(GPREMOTE_WERROR)
  list(APPEND warnings -Werror)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:C>:${warnings}>" -ffile-prefix-map=${GPREMOTE_ROOT}=.)
add_compile_definitions(_GNU_SOURCE GPREMOTE_VERSION="${GPREMOTE_VERSION}")
if(GPREMOTE_SANITIZE)
  add_compile_options(-g -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

set(GENERATED_DIR ${CMAKE_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${GENERATED_DIR})
include_directories(${GPREMOTE_ROOT})
include_directories(SYSTEM ${GENERATED_DIR})

find_program(PROTOC protoc)
find_program(PROTOC_GEN_C protoc-gen-c)
find_file(XXHASH_HEADER xxhash.h)
if(NOT PROTOC OR NOT PROTOC_GEN_C OR NOT XXHASH_HEADER)
  message(FATAL_ERROR "protoc, protoc-gen-c or xxhash.h is missing. Run scripts/install-dependencies.")
endif()
# It is all of the library, and the copy lets a cross compiler see no other header of the host's.
configure_file(${XXHASH_HEADER} ${GENERATED_DIR}/xxhash.h COPYONLY)

# Sets `sources` to the C files for the .proto files that follow, named from the project's root.
function(generate_protobuf sources)
  foreach(proto ${ARGN})
    string(REGEX REPLACE "\\.proto$" ".pb-c" stem ${GENERATED_DIR}/${proto})
    add_custom_command(OUTPUT ${stem}.c ${stem}.h
      COMMAND ${PROTOC} --plugin=${PROTOC_GEN_C} --c_out=${GENERATED_DIR} -I. ${proto}
      WORKING_DIRECTORY ${GPREMOTE_ROOT} DEPENDS ${GPREMOTE_ROOT}/${proto})
    set_source_files_properties(${stem}.c PROPERTIES COMPILE_OPTIONS -w)
    list(APPEND generated ${stem}.c ${stem}.h)
  endforeach()
  set(${sources} ${generated} PARENT_SCOPE)
endfunction()

generate_protobuf(protobuf_sources proto/capture.proto proto/control.proto)
file(GLOB shared_sources CONFIGURE_DEPENDS ${GPREMOTE_ROOT}/base/*.c ${GPREMOTE_ROOT}/proto/*.c)
add_library(shared STATIC ${shared_sources} ${protobuf_sources})
