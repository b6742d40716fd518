quiver_layer(runtime SOURCES context.cpp inlet.cpp launch.cpp reducer.cpp staging.cpp timing.cpp USES tune comm targets)
