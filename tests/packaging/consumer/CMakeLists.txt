# A user's project, with no language but C. tests/packaging/check copies it out of the checkout.
cmake_minimum_required(VERSION 3.21)
project(consumer C)

if(GIT_URL)
  include(FetchContent)
  FetchContent_Declare(gpusparse GIT_REPOSITORY ${GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(gpusparse)
else()
  find_package(gpusparse 0.1 REQUIRED)
endif()

add_executable(shared minimal.c)
target_link_libraries(shared PRIVATE gpusparse::gpusparse)
add_executable(static minimal.c)
target_link_libraries(static PRIVATE gpusparse::gpusparse_static)
