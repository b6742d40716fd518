quiver_layer(runtime SOURCES context.cpp sum_buffer.cpp launch.cpp lent_memory.cpp reducer.cpp staging.cpp timing.cpp USES tune comm targets)
