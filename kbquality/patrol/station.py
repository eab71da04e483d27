"""What the server answers from, and the thread that keeps it current and wins it back after a failure."""

import logging
import threading
from contextlib import suppress

import numpy as np

from kbquality.errors import KbqError, NoAnswerError, cause_of
from kbquality.graph.connection import Graph
from kbquality.graph.state import read_state
from kbquality.outputs import Destination
from kbquality.patrol.pace import Heartbeat, Pace
from kbquality.reputation.records import figures, refresh
from kbquality.risk.model import Model, ModelFile
from kbquality.risk.reading import LiveHistory, version_of
from kbquality.risk.scoring import Scorer
from kbquality.store import Loaded, Store

NO_MODEL = 'There is no model yet. "kbq train" makes one.'
_LOOK_SECONDS, _SCORED_AT_ONCE, _WORST_EDITORS = 0.5, 20_000, 5000


class Station:
    def __init__(self, store: Store, model: Destination | None) -> None:
        self.store = store
        self.model: Model | None = None
        self.scorer: Scorer | None = None
        self.worst_editors: dict[str, float] = {}  # with their risk, for want of a model
        self.unscored = 0
        self._models, self._history = ModelFile(store, model), LiveHistory(store)
        self._graph: Graph | None = None
        self._loaded: Loaded | None = None
        self._graph_problem = "Neo4j is starting."
        self._model_problem = NO_MODEL
        self._scored_for = self._ranked_for = ""
        self._reputation, self._stop = Pace(1), threading.Event()
        self._thread = threading.Thread(target=self._keep, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stop.set()
        self._thread.join(5)
        self._disconnect("The server is stopping.")

    def loaded(self) -> Loaded:
        if (loaded := self._loaded) is None:
            raise NoAnswerError(self._graph_problem)
        return loaded

    def ready_model(self) -> Model:
        if (model := self.model) is None:
            raise NoAnswerError(self._model_problem)
        return model

    def ready_scorer(self) -> Scorer:
        model, loaded, scorer = self.ready_model(), self.loaded(), self.scorer
        if scorer is None:
            raise NoAnswerError("The history is still being read. Try again in a moment.")
        return Scorer(model, loaded, scorer.history)

    def problems(self) -> dict[str, str | None]:
        """None for each part that works. The wiki is known only through a running `follow`."""
        beat = Heartbeat.of(self.store)
        return {
            "graph": None if self._loaded else self._graph_problem,
            "model": None if self.model else self._model_problem,
            "wiki": beat.problem if beat else '"kbq follow" is not running, so no new edits arrive.',
        }

    def _keep(self) -> None:
        while not self._stop.is_set():
            try:
                self.model, self._model_problem = self._models.current(), NO_MODEL
            except KbqError as error:
                self.model, self._model_problem = None, str(error)
            try:
                self._catch_up()
            except (KbqError, OSError) as error:
                self._disconnect(cause_of(error))
            except Exception:  # the thread must outlive it
                logging.getLogger(__name__).exception("The server could not catch up with the store.")
                self._stop.wait(5)
            self._stop.wait(_LOOK_SECONDS)

    def _catch_up(self) -> None:
        if self._graph is None and self.store.has_graph:
            self._graph = self.store.connect()
        state = read_state(self._graph) if self._graph else None
        if self._graph is None or state is None or not state.has_history:
            self._loaded, self._graph_problem = (
                None,
                'The store holds no edits. Run "kbq load" or "kbq follow".',
            )
            return
        if self._loaded is None:
            for index in ("patrol/index_scores", "verdicts/index"):
                self._graph.write(index)
        self._loaded = loaded = self.store.view(self._graph, state)
        version = version_of(state)
        if (model := self.model) and self._scored_for != f"{model.id} {version}":
            self._score(model)
        if self._reputation.is_due:
            with self._reputation.doing():
                if not (self.model and Heartbeat.of(self.store)) or loaded.graph.rows(
                    "reputation/verdicts_changed"
                ):
                    refresh(self.store, loaded.graph)
                if not self.model and self._ranked_for != (commit := loaded.graph.last_commit()):
                    worst = figures(loaded.graph, kind="editor", worst_first=True, limit=_WORST_EDITORS)
                    keys = [key.removeprefix("editor:") for key in worst["key"]]
                    self.worst_editors, self._ranked_for = dict(zip(keys, worst["risk"], strict=True)), commit

    def _score(self, model: Model) -> None:
        graph = self.loaded().graph
        with self.store.writing():
            self._loaded = loaded = self.store.view(graph, read_state(graph))
            history = self._history.current(loaded)
        scorer = Scorer(model, loaded, history)
        scorer.scores(np.array([len(history) - 1]))  # builds the timelines before a request needs them
        self.scorer = scorer
        changed = self._history.changed if self._scored_for.startswith(model.id) else None
        ids = np.array(graph.rows("risk/unscored", ids=changed, model=model.id)[0]["ids"], int)
        rows = np.sort(history.rows_of(ids))[::-1]
        rows, self._scored_for = rows[rows >= 0], ""
        for start in range(0, len(rows), step := _SCORED_AT_ONCE // (100 if model.encoder else 1)):
            if self._stop.is_set():
                return
            self.unscored, part = len(rows) - start, rows[start : start + step]
            scores = scorer.scores(part)
            with self.store.writing():
                scorer.save(part, scores)
        self.unscored, self._scored_for = 0, f"{model.id} {version_of(loaded.state)}"

    def _disconnect(self, why: str) -> None:
        graph, self._graph, self._loaded, self._graph_problem = self._graph, None, None, why
        if graph:
            with suppress(KbqError):
                graph.close()
