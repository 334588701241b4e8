cmake_minimum_required(VERSION 3.16)
project(walk C)
find_package(Ridgecast 0.1 REQUIRED)

add_executable(walk walk.c)
target_link_libraries(walk Ridgecast::ridgecast)

add_executable(walk_static walk.c)
target_link_libraries(walk_static Ridgecast::ridgecast_static)
