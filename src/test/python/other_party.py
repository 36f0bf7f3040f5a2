"""Asks, masks and teaches through Confluent's own serializers, and prints what comes back."""
import json
import sys
import time

from confluent_kafka import Consumer, Producer, TopicPartition
from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.serialization import MessageField, SerializationContext

servers, url, user, line = sys.argv[1:]
registry = SchemaRegistryClient({"url": url, "basic.auth.user.info": user})
producer = Producer({"bootstrap.servers": servers})


def exchange(topic, schema, record, answers):
    value = AvroSerializer(registry, schema)(record, SerializationContext(topic, MessageField.VALUE))
    producer.produce(topic, value, "python")
    producer.flush()
    consumer = Consumer({"bootstrap.servers": servers, "group.id": "python"})
    consumer.assign([TopicPartition(answers, 0, 0)])
    deadline = time.monotonic() + 120
    while time.monotonic() < deadline:
        message = consumer.poll(0.1)
        if message and message.key() == b"python":
            consumer.close()
            return AvroDeserializer(registry)(message.value(), SerializationContext(answers, MessageField.VALUE))
    sys.exit(f"nothing came on {answers}")


def ours(name):
    with open(f"schemas/{name}.avsc") as file:
        return file.read()


reply = exchange("tagstream.requests", ours("request"), {"text": line}, "tagstream.predictions")
print(reply["status"], *(span["label"] for span in reply["spans"]))

log = json.dumps({"type": "record", "name": "Log", "fields": [{"name": "message", "type": "string"}]})
print(exchange("app.logs", log, {"message": line}, "app.logs.masked")["message"])

example = {"model": "python", "tokens": ["a"], "labels": ["X"]}
metric = exchange("tagstream.examples", ours("example"), example, "tagstream.metrics")
print(metric["model"], metric["examples"])
