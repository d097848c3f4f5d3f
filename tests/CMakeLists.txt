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

if(CUDA_INCLUDE_DIR AND NVCC AND NOT GPREMOTE_SANITIZE)
  add_subdirectory(gpu)
endif()
