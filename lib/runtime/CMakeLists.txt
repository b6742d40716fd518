quiver_layer(runtime SOURCES context.cpp launch.cpp reducer.cpp staging.cpp USES tune comm targets)
