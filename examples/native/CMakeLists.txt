# A project of its own, which finds an installed treejit. See docs/native.md.
cmake_minimum_required(VERSION 3.28)
project(fit LANGUAGES CXX)

find_package(treejit REQUIRED)
add_executable(fit fit.cpp)
target_link_libraries(fit PRIVATE treejit::treejit)
