pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB unit_tests CONFIGURE_DEPENDS unit/test_*.c)
foreach(source ${unit_tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE host board_parts PkgConfig::CMOCKA)
  add_test(${name} ${name})
endforeach()

add_library(board_parts STATIC ../agent/ring/reader.c ../agent/ring/writer.c
            ../agent/tracer/activity.c ../agent/tracer/calls.c ../agent/tracer/libraries.c)
target_link_libraries(board_parts PUBLIC shared ${CMAKE_DL_LIBS})

add_executable(cuda_app replay/cuda_app.c)
add_library(test_cuda MODULE replay/libcuda.c)
add_library(test_cupti MODULE replay/libcupti.c)
add_library(test_cupti_per_call MODULE replay/libcupti.c)
target_compile_definitions(test_cupti_per_call PRIVATE HAS_PER_CALL_SWITCH)
foreach(target cuda_app test_cuda test_cupti test_cupti_per_call)
  target_link_libraries(${target} PRIVATE ${CMAKE_DL_LIBS} Threads::Threads)
endforeach()

find_path(NVTX_INCLUDE_DIR nvtx3/nvToolsExt.h
          HINTS ${CUDA_INCLUDE_DIR} ${GPREMOTE_ROOT}/build/test-tools/nvtx/targets/x86_64-linux/include)
if(NVTX_INCLUDE_DIR)
  add_executable(nvtx_app programs/nvtx_app.c)
  target_include_directories(nvtx_app SYSTEM PRIVATE ${NVTX_INCLUDE_DIR})
  target_link_libraries(nvtx_app PRIVATE ${CMAKE_DL_LIBS} Threads::Threads)
endif()

if(CUDA_INCLUDE_DIR AND NVCC AND NOT GPREMOTE_SANITIZE)
  add_subdirectory(gpu)
endif()
