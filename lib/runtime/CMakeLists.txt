quiver_layer(runtime SOURCES context.cpp launch.cpp reducer.cpp staging.cpp timing.cpp USES tune comm targets)
