cmake_minimum_required(VERSION 3.16)
project(gpremote C ASM)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()
option(GPREMOTE_TESTS "Build the tests" OFF)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(HOST_LIBRARIES IMPORTED_TARGET libssh>=0.9 libprotobuf-c libzstd jansson>=2.11)
if(NOT HOST_LIBRARIES_FOUND)
  message(FATAL_ERROR "A library is missing. Run scripts/install-dependencies.")
endif()

include(cmake/common.cmake)
include(cmake/board_files.cmake)
include(cmake/cuda_toolkit.cmake)
target_link_libraries(shared PUBLIC PkgConfig::HOST_LIBRARIES)

file(GLOB host_sources CONFIGURE_DEPENDS host/*/*.c)
list(FILTER host_sources EXCLUDE REGEX "/main\\.c$|_check\\.c$")
generate_protobuf(perfetto_sources host/export/perfetto.proto)
add_library(host STATIC ${host_sources} ${perfetto_sources} host/link/board_files.S)
target_link_libraries(host PUBLIC shared Threads::Threads resolv stdc++)
# Leaves out libssh's names from before 0.5, one of which is buffer_free.
target_compile_definitions(host PUBLIC LIBSSH_LEGACY_0_4)
embed_board_files(host host/link/board_files.S)

add_executable(gpremote host/cli/main.c)
target_link_libraries(gpremote PRIVATE host)

if(CUDA_INCLUDE_DIR)
  add_library(declaration_checks OBJECT agent/tracer/abi_check.c host/analysis/cuda_errors_check.c)
  target_include_directories(declaration_checks SYSTEM PRIVATE ${CUDA_INCLUDE_DIR} ${CUPTI_INCLUDE_DIR})
  target_link_libraries(declaration_checks PRIVATE shared)
endif()

add_subdirectory(examples)
if(GPREMOTE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
