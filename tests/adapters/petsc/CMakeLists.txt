# Like gsp_add_test, under the MPI launcher.
function(gsp_add_mpi_test name ranks device program)
  add_test(NAME ${device}.${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${MPIEXEC_PREFLAGS}
                                          $<TARGET_FILE:${program}> ${MPIEXEC_POSTFLAGS} ${device} ${ARGN})
  # Open MPI must be told to run in a container as root, and on fewer cores than ranks. It leaks by itself.
  set(environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
      OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1 ASAN_OPTIONS=detect_leaks=0
      OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1)
  set_tests_properties(${device}.${name} PROPERTIES LABELS ${device} PROCESSORS ${ranks} SKIP_RETURN_CODE 77 TIMEOUT 300
                       ENVIRONMENT "${environment}")
endfunction()

add_executable(test.adapters.petsc device_vectors.c fixture.c products.c solves.c)
target_link_libraries(test.adapters.petsc PRIVATE test_support gpusparse::petsc)
foreach(device cpu ${gsp_gpu_backends})
  foreach(ranks 1 2 4)
    gsp_add_mpi_test(adapters.petsc.${ranks} ${ranks} ${device} test.adapters.petsc)
  endforeach()
endforeach()

if(GSP_INSTALL)
  add_test(NAME packaging.petsc
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_installed ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
  set_tests_properties(packaging.petsc PROPERTIES LABELS packaging RESOURCE_LOCK install_manifest)
endif()
