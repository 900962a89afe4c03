if(NOT TARGET gpusparse::petsc)
  return()
endif()

add_executable(petsc_solve main.c)
target_link_libraries(petsc_solve PRIVATE gpusparse::petsc m)

if(GSP_BUILD_TESTS)
  foreach(device cpu ${gsp_gpu_backends})
    gsp_add_mpi_test(example.petsc_solve 2 ${device} petsc_solve -cells 6)
    set_tests_properties(${device}.example.petsc_solve PROPERTIES SKIP_REGULAR_EXPRESSION "${device}: no d(river|evice)")
  endforeach()
endif()
