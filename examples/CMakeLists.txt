# Builds against an installed Dunnage: cmake -S examples -B build-examples -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.21)
project(DunnageExamples LANGUAGES C)

find_package(Dunnage 0.1 REQUIRED)

add_executable(collide collide.c)
target_link_libraries(collide PRIVATE Dunnage::dunnage-tools)

add_executable(pick pick.c)
target_link_libraries(pick PRIVATE Dunnage::dunnage)
