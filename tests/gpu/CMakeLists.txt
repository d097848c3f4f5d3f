# The GPU suite's programs carry PTX only, so that they run on whichever GPU is there.
set(GPREMOTE_GPU_ARCHITECTURE compute_75 CACHE STRING "The oldest GPU for the GPU suite")
set(output ${CMAKE_BINARY_DIR}/tests)
get_filename_component(toolkit ${CUDA_INCLUDE_DIR} DIRECTORY)
file(GLOB headers *.cuh)
foreach(source known_answers.cu scenarios.cu timed_kernels.cu ../bench/storm_worker.cu)
  get_filename_component(name ${source} NAME_WE)
  add_custom_command(OUTPUT ${output}/${name} DEPENDS ${source} ${headers}
    COMMAND ${NVCC} -arch=${GPREMOTE_GPU_ARCHITECTURE} -Werror all-warnings
            ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${output}/${name}
            -L${toolkit}/lib -L${toolkit}/lib/stubs -lcuda)
  list(APPEND programs ${output}/${name})
endforeach()
add_custom_target(gpu_programs ALL DEPENDS ${programs})

add_library(record_cupti MODULE record_cupti.c)
target_include_directories(record_cupti SYSTEM PRIVATE ${CUDA_INCLUDE_DIR} ${CUPTI_INCLUDE_DIR})
target_link_libraries(record_cupti PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(record_cupti PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${output})
