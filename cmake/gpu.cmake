# The hip and cuda back ends: the same files, through hipcc and through nvcc.
#
# Both compilers run as custom commands. CMake's own HIP language fails on Debian's layout, and this way a project that
# embeds ours needs no language but C.

# Sets `result` to the chips that match `regex`: those in GSP_CHIPS, else those that `probe` prints, else `defaults`.
# Unless they were named, those that the compiler refuses are dropped, since one would fail the whole build. The
# remaining arguments are its command, in which CHIP stands for the chip.
function(gsp_choose_chips result regex probe defaults)
  set(text "${GSP_CHIPS}")
  if(NOT GSP_CHIPS)
    execute_process(COMMAND ${probe} OUTPUT_VARIABLE text ERROR_QUIET TIMEOUT 30)
    string(REGEX REPLACE "([0-9]+)\\.([0-9])\n" "sm_\\1\\2\n" text "${text}") # nvidia-smi prints 9.0
  endif()
  string(REGEX MATCHALL "${regex}" chips "${text}")
  list(REMOVE_DUPLICATES chips)
  if(NOT chips AND NOT GSP_CHIPS)
    set(chips ${defaults})
  endif()
  set(empty ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/chip.cu)
  file(WRITE ${empty} "")
  foreach(chip ${chips})
    if(GSP_CHIPS OR ARGN MATCHES NOTFOUND)
      break()
    endif()
    string(REPLACE CHIP ${chip} command "${ARGN}")
    execute_process(COMMAND ${command} -c ${empty} -o ${empty}.o RESULT_VARIABLE failed OUTPUT_QUIET ERROR_VARIABLE reason)
    if(failed)
      string(REGEX MATCH "[^\n]*(error|fatal)[^\n]*" reason "${reason}")
      message(STATUS "gpusparse: ${chip} is left out, since the compiler refuses it: ${reason}")
      list(REMOVE_ITEM chips ${chip})
    endif()
  endforeach()
  set(${result} ${chips} PARENT_SCOPE)
endfunction()

# Compiles `source` for a back end that was found, and appends the object to the list that is named.
function(gsp_compile_for_gpu backend source list_name)
  file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${source})
  set(object ${CMAKE_CURRENT_BINARY_DIR}/${backend}/${name}.o)
  get_filename_component(folder ${object} DIRECTORY)
  file(MAKE_DIRECTORY ${folder})
  add_custom_command(
    OUTPUT ${object} DEPENDS ${source} DEPFILE ${object}.d COMMENT "Building ${backend} object ${name}" VERBATIM
    COMMAND ${gsp_${backend}_command} -std=c++17 -O3 -I${PROJECT_SOURCE_DIR}/include -I${PROJECT_SOURCE_DIR}/src
            -I${PROJECT_SOURCE_DIR}/kernels ${gsp_coverage} ${ARGN} -MD -MF ${object}.d -c ${source} -o ${object})
  set(${list_name} ${${list_name}} ${object} PARENT_SCOPE)
endfunction()

# Adds the back end if nothing in the list `needs` is missing, and says what became of it.
macro(gsp_add_gpu_backend backend setting vendor chips needs)
  set(missing)
  foreach(need ${needs} ${chips})
    if(NOT ${need})
      list(APPEND missing ${need})
    endif()
  endforeach()
  if(missing AND NOT ${setting} STREQUAL AUTO)
    message(FATAL_ERROR "${setting} is ON, but the ${backend} back end lacks: ${missing}")
  elseif(missing)
    message(STATUS "gpusparse: no ${backend} back end; it lacks: ${missing}")
  else()
    list(JOIN ${chips} " " chip_text)
    list(JOIN ${chips} "," gsp_${backend}_chips)
    message(STATUS "gpusparse: ${backend} back end for ${chip_text}")
    file(GLOB sources CONFIGURE_DEPENDS src/backends/gpu/*.hip src/backends/${vendor}/*.hip kernels/hip/*.hip)
    file(CONFIGURE OUTPUT ${backend}/chips.h CONTENT "#define GSP_CHIPS \"${chip_text}\"\n")
    set(objects)
    foreach(source ${sources})
      gsp_compile_for_gpu(${backend} ${source} objects -I${PROJECT_BINARY_DIR}/${backend})
    endforeach()
    # Both libraries use the objects, so one target must own the commands that make them.
    add_custom_target(gsp_${backend} DEPENDS ${objects})
    add_dependencies(gsp_common gsp_${backend})
    string(TOUPPER ${backend} upper)
    target_compile_definitions(gsp_common PRIVATE GSP_WITH_${upper})
    list(APPEND gsp_objects ${objects})
    list(APPEND gsp_dependencies ${gsp_${backend}_libraries} stdc++)
    list(APPEND gsp_gpu_backends ${backend})
  endif()
endmacro()

if(GSP_HIP)
  set(rocm $ENV{ROCM_PATH} /opt/rocm)
  find_program(GSP_HIPCC hipcc HINTS ${rocm} PATH_SUFFIXES bin)
  find_program(GSP_AMD_PROBE rocm_agent_enumerator HINTS ${rocm} PATH_SUFFIXES bin)
  find_library(GSP_HIP_RUNTIME amdhip64 HINTS ${rocm} PATH_SUFFIXES lib)
  find_library(GSP_ROCSPARSE rocsparse HINTS ${rocm} PATH_SUFFIXES lib)
  find_path(GSP_ROCPRIM_INCLUDE_DIR rocprim/rocprim.hpp HINTS ${rocm} PATH_SUFFIXES include)
  gsp_choose_chips(AMD_CHIPS "gfx[1-9][0-9a-z:+-]+" "${GSP_AMD_PROBE}" "gfx90a;gfx942;gfx1030"
                   ${CMAKE_COMMAND} -E env HIP_PLATFORM=amd ${GSP_HIPCC} -x hip --offload-arch=CHIP)
  list(TRANSFORM AMD_CHIPS PREPEND --offload-arch= OUTPUT_VARIABLE targets)
  set(gsp_hip_libraries ${GSP_ROCSPARSE} ${GSP_HIP_RUNTIME})
  set(gsp_hip_command ${CMAKE_COMMAND} -E env HIP_PLATFORM=amd ${GSP_HIPCC} -x hip ${targets} -fPIC -fvisibility=hidden
      -idirafter ${GSP_ROCPRIM_INCLUDE_DIR} -Wall -Wextra -Wno-unused-command-line-argument -Wno-pass-failed)
  if(GSP_WARNINGS_AS_ERRORS)
    list(APPEND gsp_hip_command -Werror)
  endif()
  gsp_add_gpu_backend(hip GSP_HIP rocsparse AMD_CHIPS "GSP_HIPCC;GSP_HIP_RUNTIME;GSP_ROCSPARSE;GSP_ROCPRIM_INCLUDE_DIR")
endif()

if(GSP_CUDA)
  if(NOT CUDAToolkit_ROOT AND DEFINED ENV{CUDA_HOME})
    set(CUDAToolkit_ROOT $ENV{CUDA_HOME})
  endif()
  find_package(CUDAToolkit QUIET)
  set(nvcc ${CUDAToolkit_NVCC_EXECUTABLE})
  foreach(host_compiler ${CMAKE_CUDA_HOST_COMPILER} $ENV{CUDAHOSTCXX} ${CMAKE_CXX_COMPILER} $ENV{CXX})
    list(APPEND nvcc -ccbin ${host_compiler})
    break()
  endforeach()
  gsp_choose_chips(NVIDIA_CHIPS "sm_[0-9]+" "nvidia-smi;--query-gpu=compute_cap;--format=csv,noheader" sm_90
                   ${nvcc} -arch=CHIP)
  list(TRANSFORM NVIDIA_CHIPS REPLACE "sm_(.*)" "-gencode=arch=compute_\\1,code=[sm_\\1,compute_\\1]"
       OUTPUT_VARIABLE targets)
  set(gsp_cuda_libraries ${CUDA_cusparse_LIBRARY} ${CUDA_cublas_LIBRARY} ${CUDA_cudart_LIBRARY})
  set(gsp_cuda_command ${nvcc} -x cu ${targets} -DGSP_FOR_CUDA -Xcompiler=-fPIC,-fvisibility=hidden,-Wall,-Wextra)
  # NVIDIA's HPC SDK keeps these two libraries apart from the toolkit.
  get_filename_component(math_libraries "${CUDA_cusparse_LIBRARY}" DIRECTORY)
  if(math_libraries MATCHES math_libs)
    list(APPEND gsp_cuda_command -isystem ${math_libraries}/../include)
  endif()
  if(GSP_WARNINGS_AS_ERRORS)
    list(APPEND gsp_cuda_command -Werror=all-warnings)
  endif()
  gsp_add_gpu_backend(cuda GSP_CUDA cusparse NVIDIA_CHIPS
                      "CUDAToolkit_NVCC_EXECUTABLE;CUDA_cudart_LIBRARY;CUDA_cusparse_LIBRARY;CUDA_cublas_LIBRARY")
endif()
