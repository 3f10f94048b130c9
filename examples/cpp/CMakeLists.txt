# With your workspace sourced: cmake -S examples/cpp -B /tmp/expressions && cmake --build /tmp/expressions
cmake_minimum_required(VERSION 3.20)
project(expressions)

find_package(affect_msgs REQUIRED)
find_package(rclcpp REQUIRED)

add_executable(expressions expressions.cpp)
target_compile_features(expressions PRIVATE cxx_std_17)
target_link_libraries(expressions PRIVATE rclcpp::rclcpp ${affect_msgs_TARGETS})
