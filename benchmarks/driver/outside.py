"""A client that shares nothing with the product: librdkafka, one record at a time."""
import io
import json
import uuid
from time import perf_counter, sleep

import confluent_kafka as kafka
import fastavro

from bench import ROOT, Failure

PATIENCE_SECONDS = 30
PROBE_SECONDS = 0.005
AVRO_HEADER_BYTES = 10
PREDICTION = fastavro.parse_schema(json.loads((ROOT / "schemas/prediction.avsc").read_text()))


class Client:
    """Produces to one topic, and consumes from another or the same."""

    def __init__(self, address, outbound, inbound):
        common = {"bootstrap.servers": address, "socket.nagle.disable": True, "log_level": 3}
        self.outbound = outbound
        self.producer = kafka.Producer(common | {"linger.ms": 0})
        self.consumer = kafka.Consumer(common | {"group.id": "outside", "enable.auto.commit": False})
        _, end = self.consumer.get_watermark_offsets(kafka.TopicPartition(inbound, 0), PATIENCE_SECONDS)
        self.consumer.assign([kafka.TopicPartition(inbound, 0, end)])

    def close(self):
        self.consumer.close()
        del self.producer

    def ask(self, request):
        """The seconds to the reply, and its bytes."""
        key, value = uuid.uuid4().bytes, json.dumps(request)
        start = perf_counter()
        self.producer.produce(self.outbound, value, key)
        reply = self.consumer.poll(PATIENCE_SECONDS)
        seconds = perf_counter() - start
        self.producer.poll(0)
        if reply is None or reply.key() != key:
            raise Failure(f"no reply to a record on {self.outbound}")
        return seconds, reply.value()

    def version(self, request):
        """The version of the model that answers."""
        prediction = fastavro.schemaless_reader(io.BytesIO(self.ask(request)[1][AVRO_HEADER_BYTES:]), PREDICTION)
        if prediction["status"] != "ok":
            raise Failure(prediction["error"])
        return prediction["version"]

    def seconds_to_serve(self, topic, example, request):
        """From producing an example to an idle learner until the next version answers."""
        before = self.version(request)
        start = perf_counter()
        self.producer.produce(topic, json.dumps(example))
        while self.version(request) == before:
            if perf_counter() - start > PATIENCE_SECONDS:
                raise Failure("an example was never served")
            sleep(PROBE_SECONDS)
        return perf_counter() - start
