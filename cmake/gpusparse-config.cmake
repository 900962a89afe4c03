# find_package(gpusparse [COMPONENTS petsc]). A component's dependencies are searched for only if it is asked for.

include(${CMAKE_CURRENT_LIST_DIR}/gpusparse-targets.cmake)

foreach(gpusparse_component ${gpusparse_FIND_COMPONENTS})
  set(gpusparse_stem ${CMAKE_CURRENT_LIST_DIR}/gpusparse-${gpusparse_component})
  include(${gpusparse_stem}-dependencies.cmake OPTIONAL)
  if(gpusparse_${gpusparse_component}_lacks)
    set(gpusparse_reason "needs ${gpusparse_${gpusparse_component}_lacks}")
  else()
    set(gpusparse_reason "is not part of this installation")
    include(${gpusparse_stem}-targets.cmake OPTIONAL)
  endif()

  set(gpusparse_${gpusparse_component}_FOUND FALSE)
  if(TARGET gpusparse::${gpusparse_component})
    set(gpusparse_${gpusparse_component}_FOUND TRUE)
  elseif(gpusparse_FIND_REQUIRED_${gpusparse_component})
    set(gpusparse_FOUND FALSE)
    set(gpusparse_NOT_FOUND_MESSAGE "The component ${gpusparse_component} ${gpusparse_reason}.")
  endif()
endforeach()
