"""`follow` and `serve` in threads of the test, and a stream of events on loopback."""

import json
import queue
import threading
import time
from contextlib import contextmanager

import httpx
from small_server import Reply

import kbquality


@contextmanager
def running(command, **options):
    stop = threading.Event()
    thread = threading.Thread(target=command, kwargs=options | {"stop": stop})
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


@contextmanager
def served(store, **options):
    """A client of the server."""
    address = queue.Queue()
    with (
        running(kbquality.serve, store=store, port=0, on_ready=address.put, **options),
        httpx.Client(base_url=address.get(timeout=60), trust_env=False, timeout=120) as client,
    ):
        yield client


def eventually(ask, seconds=90):
    """The first true answer."""
    deadline = time.monotonic() + seconds
    while not (answer := ask()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return answer


def stream_reply(events, request, count=None, back=0):
    """The events after the request's Last-Event-ID, less `back` repeats."""
    start = max(0, json.loads(request.headers.get("Last-Event-ID", '[{"offset": 0}]'))[0]["offset"] - back)
    messages = [
        f"event: message\nid: {json.dumps([{'offset': number}])}\ndata: {json.dumps(event)}\n\n"
        for number, event in enumerate(events[start:][:count], start + 1)
    ]
    return Reply(":ok\n\n" + "".join(messages), headers={"Content-Type": "text/event-stream"})
