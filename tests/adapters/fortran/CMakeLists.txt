if(NOT TARGET gpusparse::fortran)
  return()
endif()

add_library(fortran_harness STATIC harness.f90)
gsp_configure_fortran(fortran_harness)
target_include_directories(fortran_harness INTERFACE $<TARGET_PROPERTY:fortran_harness,Fortran_MODULE_DIRECTORY>)
target_link_libraries(fortran_harness PUBLIC gpusparse::fortran)

foreach(topic views matrices text callbacks)
  add_executable(test.fortran.${topic} test_${topic}.f90)
  gsp_configure_fortran(test.fortran.${topic} -Wno-unused-dummy-argument) # a callback takes all of its interface's
  target_link_libraries(test.fortran.${topic} PRIVATE fortran_harness)
  foreach(device cpu ${gsp_gpu_backends})
    gsp_add_test(fortran.${topic} ${device} test.fortran.${topic})
  endforeach()
endforeach()

find_package(Python3 3.9 QUIET)
if(Python3_FOUND)
  add_test(NAME fortran.drift COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/drift.py ${PROJECT_SOURCE_DIR}
                                      ${CMAKE_C_COMPILER} ${CMAKE_Fortran_COMPILER} $<TARGET_FILE:gpusparse>)
  set_tests_properties(fortran.drift PROPERTIES ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/src/adapters/fortran)
endif()

if(GSP_INSTALL)
  add_test(NAME packaging.fortran
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR} ${CMAKE_Fortran_COMPILER})
  set_tests_properties(packaging.fortran PROPERTIES LABELS packaging RESOURCE_LOCK install_manifest)
endif()
