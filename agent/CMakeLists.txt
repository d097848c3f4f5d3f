# The board files for one architecture. The top-level build runs this project once for each.
cmake_minimum_required(VERSION 3.16)
project(gpremote_board C)

# The user's CFLAGS are for their own machine: a board gets the oldest processor's instructions.
set(CMAKE_BUILD_TYPE "")
set(CMAKE_C_FLAGS "-O2 -ffunction-sections -fdata-sections")
set(CMAKE_EXE_LINKER_FLAGS "")
set(CMAKE_SHARED_LINKER_FLAGS "")
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  add_compile_options(-march=armv8-a)
  add_link_options(-Wl,-z,max-page-size=65536)
else()
  add_compile_options(-march=x86-64)
endif()
add_link_options(-Wl,--gc-sections)

include(../cmake/common.cmake)
include(../cross/old_glibc.cmake)
if(BOARD_LIBRARIES)
  include_directories(SYSTEM ${BOARD_LIBRARIES}/include)
  link_directories(${BOARD_LIBRARIES}/lib)
endif()

file(GLOB agent_sources CONFIGURE_DEPENDS board/*.c install/*.c run/*.c)
add_executable(gpremote-agent main.c ring/reader.c ${agent_sources})
target_link_libraries(gpremote-agent PRIVATE shared protobuf-c zstd pthread)

file(GLOB tracer_sources CONFIGURE_DEPENDS tracer/*.c)
list(FILTER tracer_sources EXCLUDE REGEX "_check\\.c$")
add_library(gpremote-tracer SHARED ring/writer.c ${tracer_sources})
add_dependencies(gpremote-tracer shared) # for the generated enums
# Its threads and exit handlers outlive any dlclose.
target_link_options(gpremote-tracer PRIVATE -Wl,-z,nodelete -Wl,-z,now)

if(GPREMOTE_SANITIZE)
  target_link_libraries(gpremote-tracer PRIVATE dl pthread)
else()
  target_link_options(gpremote-agent PRIVATE -static -s)
  target_link_options(gpremote-tracer PRIVATE -s)
  link_for_old_glibc(gpremote-tracer)
endif()
