# Every test program runs on every device that was built, as the test DEVICE.AREA.NAME with the label DEVICE's back end.

set(GSP_TEST_DATA ${PROJECT_SOURCE_DIR}/../shared/data CACHE PATH "Real matrices; tests that need them skip without")
find_library(GSP_CMOCKA_LIBRARY cmocka REQUIRED)
find_path(GSP_CMOCKA_INCLUDE_DIR cmocka.h REQUIRED)

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC . ../include)
target_include_directories(test_support SYSTEM PUBLIC ${GSP_CMOCKA_INCLUDE_DIR})
target_compile_options(test_support PUBLIC -Wno-unused-parameter) # cmocka passes each test a state
target_link_libraries(test_support PUBLIC ${GSP_CMOCKA_LIBRARY} OpenMP::OpenMP_C ZLIB::ZLIB m)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# A locale with a decimal comma, made here because few machines have one installed.
set(locales ${CMAKE_CURRENT_BINARY_DIR}/locales)
if(NOT EXISTS ${locales}/tr_TR.UTF-8/LC_NUMERIC)
  file(MAKE_DIRECTORY ${locales})
  execute_process(COMMAND localedef -i tr_TR -f UTF-8 ${locales}/tr_TR.UTF-8 OUTPUT_QUIET ERROR_QUIET)
endif()

# CTest knows only whole programs as skipped, so it prints the single cases afterwards.
set(gsp_skips ${CMAKE_CURRENT_BINARY_DIR}/skipped_cases)
file(WRITE ${PROJECT_BINARY_DIR}/CTestCustom.cmake "set(CTEST_CUSTOM_PRE_TEST [[truncate -s0 \"${gsp_skips}\"]])\n"
                                                   "set(CTEST_CUSTOM_POST_TEST [[sort \"${gsp_skips}\"]])\n")

# Runs `program` with the device's name and then any further arguments.
function(gsp_add_test name device program)
  string(REPLACE ":" "-" prefix ${device})
  string(REGEX REPLACE ":.*" "" backend ${device})
  add_test(NAME ${prefix}.${name} COMMAND ${program} ${device} ${ARGN})
  set_tests_properties(${prefix}.${name} PROPERTIES LABELS ${backend} SKIP_RETURN_CODE 77 TIMEOUT 600 ENVIRONMENT
                       "GSP_TEST_DATA=${GSP_TEST_DATA};LOCPATH=${PROJECT_BINARY_DIR}/tests/locales;GSP_TEST_SKIPS=${gsp_skips}")
endfunction()

function(gsp_add_example_test example device)
  gsp_add_test(example.${example} ${device} ${example} ${ARGN})
  set_tests_properties(${device}.example.${example} PROPERTIES SKIP_REGULAR_EXPRESSION "${device}: no d(river|evice)")
endfunction()

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.c)
list(REMOVE_ITEM sources backends/test_gpu.c)
foreach(source ${sources})
  string(REGEX REPLACE "(.*)/test_(.*)\\.c" "\\1.\\2" name ${source})
  add_executable(test.${name} ${source})
  target_link_libraries(test.${name} PRIVATE test_support gpusparse::gpusparse$<$<STREQUAL:${name},core.allocations>:_static>)
  set(devices cpu)
  if(name MATCHES "spmv|pitfalls|optimize|batch|dia|spgemm|assembly|incomplete|solver|stopping") # the tests that reach the SIMD kernels
    set(devices cpu:portable cpu:avx2 cpu:avx512)
  endif()
  if(NOT name MATCHES "crowding|teams") # these are about the CPU's threads alone
    list(APPEND devices ${gsp_gpu_backends})
  endif()
  foreach(device ${devices})
    gsp_add_test(${name} ${device} test.${name})
  endforeach()
endforeach()

set(wrapped calloc posix_memalign free newlocale gzdopen hipMalloc hipHostMalloc hipHostRegister hipMemcpyAsync
    cudaMalloc cudaHostAlloc cudaHostRegister cudaMemcpyAsync)
list(TRANSFORM wrapped PREPEND LINKER:--wrap=)
list(TRANSFORM gsp_gpu_backends PREPEND WITH_ OUTPUT_VARIABLE built)
target_link_options(test.core.allocations PRIVATE ${wrapped})
target_compile_definitions(test.core.allocations PRIVATE ${built})
target_sources(test.backends.crowding PRIVATE ../src/backends/cpu/crowding.c)
target_include_directories(test.backends.crowding PRIVATE ../src)
add_executable(unload core/unload.c)
target_include_directories(unload PRIVATE ../include)
target_link_libraries(unload PRIVATE ${CMAKE_DL_LIBS})
gsp_add_test(core.unload cpu unload $<TARGET_FILE:gpusparse>)
add_test(NAME core.every_function COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/core/every_function)
if(hip IN_LIST gsp_gpu_backends AND GSP_BUILD_PROGRAM)
  gsp_add_test(core.vendor_allocations hip ${CMAKE_CURRENT_SOURCE_DIR}/core/vendor_allocations $<TARGET_FILE:gpusparse_program>)
endif()

# OpenBLAS holds the LAPACK that the factorisations are checked against.
find_library(GSP_LAPACK_LIBRARY NAMES openblas lapack PATH_SUFFIXES openblas-openmp REQUIRED)
target_link_libraries(test.batch.operations PRIVATE ${GSP_LAPACK_LIBRARY})

foreach(backend ${gsp_gpu_backends})
  set(runtime)
  gsp_compile_for_gpu(${backend} ${CMAKE_CURRENT_SOURCE_DIR}/backends/runtime.hip runtime)
  add_executable(test.backends.${backend} backends/test_gpu.c ${runtime})
  target_link_libraries(test.backends.${backend} PRIVATE test_support gpusparse::gpusparse ${gsp_${backend}_libraries} stdc++)
  gsp_add_test(backends.gpu ${backend} test.backends.${backend})
endforeach()

if(GSP_BUILD_PROGRAM)
  foreach(device cpu ${gsp_gpu_backends})
    gsp_add_test(cli ${device} ${CMAKE_CURRENT_SOURCE_DIR}/cli/check $<TARGET_FILE:gpusparse_program>)
  endforeach()
endif()

if(GSP_INSTALL)
  set(routes installed archive fetched readme)
  if(hip IN_LIST gsp_gpu_backends)
    list(APPEND routes chips)
  endif()
  foreach(route ${routes})
    add_test(NAME packaging.${route}
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/packaging/check ${route} ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
    set_tests_properties(packaging.${route} PROPERTIES LABELS packaging RESOURCE_LOCK install_manifest)
  endforeach()
endif()

if(GSP_NVTX AND GSP_NVTX_INCLUDE_DIR AND GSP_BUILD_EXAMPLES)
  add_library(profiler MODULE core/profiler.c)
  target_include_directories(profiler SYSTEM PRIVATE ${GSP_NVTX_INCLUDE_DIR})
  add_test(NAME cpu.core.ranges COMMAND ${CMAKE_COMMAND} -E env NVTX_INJECTION64_PATH=$<TARGET_FILE:profiler> $<TARGET_FILE:minimal> cpu)
  set_tests_properties(cpu.core.ranges PROPERTIES LABELS cpu PASS_REGULAR_EXPRESSION
                       "^<gsp_matrix_optimize></><gsp_matrix_update></><gsp_spmv></>y = 3")
endif()

if(TARGET gpusparse::petsc)
  add_subdirectory(adapters/petsc)
endif()

add_subdirectory(adapters/fortran)
add_subdirectory(fuzz)

# The manual's Fortran is compiled and run by packaging.fortran.
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/*.md)
foreach(page ${pages})
  get_filename_component(name ${page} NAME_WE)
  file(STRINGS ${page} blocks REGEX "^```c$")
  set(library gpusparse::gpusparse)
  if(name STREQUAL petsc)
    set(library gpusparse::petsc)
  endif()
  if(blocks AND TARGET ${library})
    add_test(NAME docs.${name} COMMAND_EXPAND_LISTS
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/docs/check ${page} ${CMAKE_C_COMPILER} -std=gnu11 -Wall -Wextra -Werror -fsyntax-only
                     "-I$<JOIN:$<TARGET_PROPERTY:${library},INTERFACE_INCLUDE_DIRECTORIES>,;-I>")
  endif()
endforeach()
