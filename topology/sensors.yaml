# Sensor readings, one on each record, keyed by the sensor. docs/guides/events.md walks through it.
#
#   tagstream run --config topology/sensors.yaml

# Labels follow their readings closely, and a sensor that falls silent is not waited for.
event-lag: 4
event-flush: 1s

# Short examples, each replayed often, so that a few labelled readings are enough to start.
event-example-length: 5
replay: 5

# Readings can be labelled for a week.
event-retention: 7d
