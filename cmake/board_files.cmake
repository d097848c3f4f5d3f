# Builds agent/ once for each architecture, and embeds the results in the host.
include(ExternalProject)

set(GPREMOTE_BOARD_ARCHITECTURES "aarch64;x86_64" CACHE STRING "Boards to carry an agent for")

# Sets `arguments` to what configures agent/ for `architecture`, or leaves it empty if we cannot.
function(board_build_arguments architecture arguments)
  set(${arguments} "" PARENT_SCOPE)
  if(NOT architecture IN_LIST GPREMOTE_BOARD_ARCHITECTURES)
    return()
  endif()
  if(architecture STREQUAL CMAKE_SYSTEM_PROCESSOR)
    set(${arguments} -DCMAKE_C_COMPILER=${CMAKE_C_COMPILER} -DGPREMOTE_SANITIZE=${GPREMOTE_SANITIZE}
        PARENT_SCOPE)
    return()
  endif()

  find_program(CROSS_GCC_${architecture} ${architecture}-linux-gnu-gcc)
  if(NOT CROSS_GCC_${architecture})
    message(WARNING "There is no ${architecture}-linux-gnu-gcc, so this gpremote will not serve "
                    "${architecture} boards. scripts/install-dependencies installs it.")
    return()
  endif()
  set(GPREMOTE_LIBRARIES_${architecture} ${CMAKE_BINARY_DIR}/board/${architecture}-libraries
      CACHE PATH "include/ and lib/ with static protobuf-c and zstd for ${architecture}")
  set(libraries ${GPREMOTE_LIBRARIES_${architecture}})
  if(NOT EXISTS ${libraries})
    message(STATUS "Getting protobuf-c and zstd for ${architecture}")
    execute_process(COMMAND ${GPREMOTE_ROOT}/cross/get-libraries ${architecture} ${libraries}
                    RESULT_VARIABLE failed)
    if(failed)
      message(FATAL_ERROR "Could not get the ${architecture} libraries. Check that apt works, point "
                          "GPREMOTE_LIBRARIES_${architecture} at your own, or leave that "
                          "architecture out of GPREMOTE_BOARD_ARCHITECTURES.")
    endif()
  endif()
  set(${arguments} -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=${architecture}
      -DCMAKE_C_COMPILER=${CROSS_GCC_${architecture}} -DBOARD_LIBRARIES=${libraries}
      -DXXHASH_HEADER=${XXHASH_HEADER} PARENT_SCOPE)
endfunction()

function(embed_board_files target assembly_file)
  foreach(architecture aarch64 x86_64)
    set(directory ${CMAKE_BINARY_DIR}/board/${architecture})
    set(agent "")
    set(tracer "")
    board_build_arguments(${architecture} arguments)
    if(arguments)
      set(agent ${directory}/gpremote-agent)
      set(tracer ${directory}/libgpremote-tracer.so)
      ExternalProject_Add(board_${architecture}
        SOURCE_DIR ${GPREMOTE_ROOT}/agent BINARY_DIR ${directory} PREFIX ${CMAKE_BINARY_DIR}/board
        CMAKE_ARGS ${arguments} -DGPREMOTE_WERROR=${GPREMOTE_WERROR}
        BUILD_ALWAYS ON BUILD_BYPRODUCTS ${agent} ${tracer} INSTALL_COMMAND "")
      add_dependencies(${target} board_${architecture})
      set_property(SOURCE ${assembly_file} APPEND PROPERTY OBJECT_DEPENDS ${agent} ${tracer})
    endif()
    string(TOUPPER ${architecture} name)
    set_property(SOURCE ${assembly_file} APPEND PROPERTY COMPILE_DEFINITIONS
                 ${name}_AGENT="${agent}" ${name}_TRACER="${tracer}")
  endforeach()
endfunction()
