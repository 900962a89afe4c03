# The shared and the static libgpusparse, from one set of objects.

find_package(OpenMP REQUIRED COMPONENTS C)
find_package(ZLIB REQUIRED)
# OpenBLAS's OpenMP build comes first: it shares our threads, where its default build would compete with them.
find_library(GSP_CBLAS_LIBRARY NAMES openblas cblas blas PATH_SUFFIXES openblas-openmp REQUIRED)
find_path(GSP_CBLAS_INCLUDE_DIR cblas.h PATH_SUFFIXES openblas-openmp openblas REQUIRED)

# Libraries by their paths, so that a consumer of the static library has nothing to search for.
set(gsp_dependencies ${ZLIB_LIBRARIES} ${GSP_CBLAS_LIBRARY} ${OpenMP_C_LIBRARIES} m)
set(gsp_objects)
set(gsp_gpu_backends)
set(gsp_hip_chips no)
set(gsp_cuda_chips no)

function(gsp_add_objects name)
  add_library(${name} OBJECT ${ARGN})
  target_include_directories(${name} PRIVATE include src kernels)
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
  # Speed is the library's job, also inside a project that sets no build type.
  target_compile_options(${name} PRIVATE $<$<CONFIG:>:-O3>)
  set(gsp_objects ${gsp_objects} $<TARGET_OBJECTS:${name}> PARENT_SCOPE)
endfunction()

file(GLOB sources CONFIGURE_DEPENDS src/core/*.c src/dense/*.c src/batch/*.c src/matrix/*.c src/io/*.c src/solve/*.c
     src/backends/cpu/*.c)
gsp_add_objects(gsp_common ${sources})
target_include_directories(gsp_common SYSTEM PRIVATE ${GSP_CBLAS_INCLUDE_DIR})
target_link_libraries(gsp_common PRIVATE OpenMP::OpenMP_C ZLIB::ZLIB)


macro(gsp_add_simd_level level vector_bytes)
  gsp_add_objects(gsp_${level} kernels/cpu/kernels.c kernels/cpu/patterns.c kernels/cpu/solve.c)
  target_compile_definitions(gsp_${level} PRIVATE GSP_SIMD=${level} GSP_VECTOR_BYTES=${vector_bytes})
  target_compile_options(gsp_${level} PRIVATE ${ARGN} -ffp-contract=fast -fno-math-errno -fopenmp-simd
                         $<$<C_COMPILER_ID:Clang>:-Wno-pass-failed>
                         $<$<C_COMPILER_ID:GNU>:-fno-code-hoisting>) # hoisting spills the packed kernels' indices
  # These two passes take a third of the compile time and gain no speed. The last flag is for clang-tidy.
  target_compile_options(gsp_${level} PRIVATE
                         "$<$<C_COMPILER_ID:GNU>:-fno-gcse;-fno-gcse-after-reload;-Wno-ignored-optimization-argument>")
endmacro()
set(GSP_PORTABLE_VECTOR_BYTES 16 CACHE STRING "64 tests the AVX-512 level's vector width on any processor")
mark_as_advanced(GSP_PORTABLE_VECTOR_BYTES)
gsp_add_simd_level(portable  ${GSP_PORTABLE_VECTOR_BYTES} -Wno-psabi)
option(GSP_X86_KERNELS "Build the AVX2 and AVX-512 kernels; instrumented builds are much quicker without" ON)
mark_as_advanced(GSP_X86_KERNELS)
if(GSP_X86_KERNELS AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set_source_files_properties(src/backends/cpu/backend.c PROPERTIES COMPILE_DEFINITIONS GSP_WITH_X86_KERNELS)
  gsp_add_simd_level(avx2 32 -mavx2 -mfma -mbmi2)
  gsp_add_simd_level(avx512 64 -mavx512f -mavx512vl -mavx512dq -mfma -mbmi2)
endif()

include(${CMAKE_CURRENT_LIST_DIR}/gpu.cmake)

# NVTX is only headers. The CUDA toolkit has them, and they serve every back end.
find_path(GSP_NVTX_INCLUDE_DIR nvtx3/nvToolsExt.h HINTS ${CUDAToolkit_INCLUDE_DIRS} PATHS /usr/local/cuda PATH_SUFFIXES include)
set(nvtx no)
if(GSP_NVTX AND GSP_NVTX_INCLUDE_DIR)
  set(nvtx yes)
  set_source_files_properties(src/core/profile.c PROPERTIES COMPILE_DEFINITIONS GSP_WITH_NVTX
                              COMPILE_OPTIONS "-isystem;${GSP_NVTX_INCLUDE_DIR}")
  list(APPEND gsp_dependencies ${CMAKE_DL_LIBS})
elseif(GSP_NVTX AND NOT GSP_NVTX STREQUAL AUTO)
  message(FATAL_ERROR "GSP_NVTX is ON, but nvtx3/nvToolsExt.h was not found: set GSP_NVTX_INCLUDE_DIR")
endif()

get_filename_component(blas ${GSP_CBLAS_LIBRARY} NAME_WE)
set(build_text "hip=${gsp_hip_chips} cuda=${gsp_cuda_chips} nvtx=${nvtx} blas=${blas}")
string(APPEND build_text " compiler=${CMAKE_C_COMPILER_ID}-${CMAKE_C_COMPILER_VERSION} build=$<CONFIG>")
set_source_files_properties(src/core/build.c PROPERTIES COMPILE_DEFINITIONS
                            "GSP_VERSION_TEXT=\"${PROJECT_VERSION}\";GSP_BUILD_TEXT=\"${build_text}\"")

add_library(gpusparse SHARED ${gsp_objects})
add_library(gpusparse_static STATIC ${gsp_objects})
foreach(library gpusparse gpusparse_static)
  add_library(gpusparse::${library} ALIAS ${library})
  target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(${library} PRIVATE ${gsp_dependencies})
  set_target_properties(${library} PROPERTIES OUTPUT_NAME gpusparse LINKER_LANGUAGE C)
endforeach()
set_target_properties(gpusparse PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
                      INSTALL_RPATH_USE_LINK_PATH ON LINK_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/exports.map)
target_link_options(gpusparse PRIVATE LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map)
# OpenMP's threads outlive a dlclose, so the code that they run must stay loaded.
target_link_options(gpusparse PRIVATE LINKER:-z,nodelete)
target_link_options(gpusparse_static INTERFACE LINKER:-z,nodelete)
