# Links a shared library so that it loads on glibc 2.17 and later, whatever glibc builds it.
#
# A new glibc gives many functions new versions, and has moved others into libc.so.6. So the link is
# made against stubs that hold each function where, and as, the old one had it. A function that is
# not in old_glibc_symbols.txt fails the link.
include(CheckCCompilerFlag)
set(OLD_GLIBC_SYMBOLS ${CMAKE_CURRENT_LIST_DIR}/old_glibc_symbols.txt)

function(add_glibc_stub name soname)
  set(source "")
  set(versions "")
  file(STRINGS ${OLD_GLIBC_SYMBOLS} lines REGEX "^${soname} ")
  foreach(line ${lines})
    string(REPLACE " " ";" symbols ${line})
    list(POP_FRONT symbols library version)
    if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
      set(version 2.17) # its first
    endif()
    list(APPEND versions ${version})
    foreach(symbol ${symbols})
      string(APPEND source "void ${symbol}(void) {}\n")
      string(APPEND symbols_${version} " ${symbol};")
    endforeach()
  endforeach()

  set(script "")
  list(REMOVE_DUPLICATES versions)
  foreach(version ${versions})
    string(APPEND script "GLIBC_${version} { global:${symbols_${version}} };\n")
  endforeach()
  set(stem ${CMAKE_CURRENT_BINARY_DIR}/stubs/${name})
  file(GENERATE OUTPUT ${stem}.c CONTENT "${source}")
  file(GENERATE OUTPUT ${stem}.map CONTENT "${script}")
  add_library(${name} SHARED ${stem}.c)
  set_target_properties(${name} PROPERTIES OUTPUT_NAME ${soname} PREFIX "" SUFFIX ""
                        C_VISIBILITY_PRESET default
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/stubs
                        LINK_DEPENDS ${stem}.map)
  target_compile_options(${name} PRIVATE -w -fno-builtin -fno-stack-protector)
  target_link_options(${name} PRIVATE -nostdlib -Wl,--version-script=${stem}.map)
endfunction()

function(link_for_old_glibc target)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${OLD_GLIBC_SYMBOLS})
  add_glibc_stub(stub_libc libc.so.6)
  add_glibc_stub(stub_libdl libdl.so.2)
  add_glibc_stub(stub_libpthread libpthread.so.0)
  target_link_libraries(${target} PRIVATE stub_libc stub_libdl stub_libpthread
                        -l:libc_nonshared.a gcc)
  target_link_options(${target} PRIVATE -nodefaultlibs -Wl,-z,defs)
  set_target_properties(${target} PROPERTIES SKIP_BUILD_RPATH ON)

  # Some distributions turn these on, and each brings in functions of its own.
  target_compile_options(${target} PRIVATE -U_FORTIFY_SOURCE -fno-stack-protector)
  check_c_compiler_flag(-mno-outline-atomics HAS_OUTLINE_ATOMICS)
  if(HAS_OUTLINE_ATOMICS)
    target_compile_options(${target} PRIVATE -mno-outline-atomics)
  endif()
endfunction()
