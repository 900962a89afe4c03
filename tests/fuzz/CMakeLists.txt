# For a build by Clang with -fsanitize=fuzzer-no-link, as tests/fuzz/run makes it.
foreach(name reader descriptor)
  add_executable(fuzz.${name} ${name}.c)
  target_link_libraries(fuzz.${name} PRIVATE gpusparse::gpusparse_static)
  if(CMAKE_C_FLAGS MATCHES fuzzer)
    target_link_options(fuzz.${name} PRIVATE -fsanitize=fuzzer)
  else() # only for the linter's compile commands
    set_target_properties(fuzz.${name} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endforeach()
