"""Gets what a load asks for beyond files on disk: member lists, histories, downloads and logs."""

import io
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from kbquality.errors import KbqError
from kbquality.graph.listings import save_listing
from kbquality.graph.state import read_state
from kbquality.load_options import Request
from kbquality.phrases import a_few
from kbquality.remote.downloads import url_file
from kbquality.remote.histories import Fetched, Fetcher, Plan
from kbquality.remote.listing import Listing, digest, list_members, with_sample
from kbquality.remote.manners import Manners, is_wikimedia
from kbquality.remote.published import published_files
from kbquality.remote.sparql import construct, is_construct, is_wikidata
from kbquality.remote.wiki_api import WikiApi
from kbquality.sources.files import InputFile, one_file
from kbquality.sources.filters import Wanted
from kbquality.sources.records import Wiki
from kbquality.sources.wikis import WIKIDATA, refuse_other_wiki
from kbquality.store import API_ADDRESS, Store, remembered_api

Take = Callable[[list[InputFile], Wanted], None]


class Gathering(ExitStack):
    """`take` loads files. `folder` holds the store's history, which is of the wiki `held`."""

    def __init__(self, request: Request, store: Store, folder: Path, held: Wiki, take: Take) -> None:
        super().__init__()
        self._request, self._options = request, request.options
        self._store, self._folder, self._held, self._take = store, folder, held, take
        self._manners = Manners(request.options.get("contact"), store.progress)

    def run(self) -> None:
        request, query = self._request, self._request.query
        gives_triples = bool(query and is_construct(query))
        if query and gives_triples:
            self._load_constructed(query)
        urls = self._urls()
        listing = self._listing() if request.selection or (query and not gives_triples) else None
        missing = []
        if request.has_files:
            self._load_files(urls, listing)
        elif listing or request.items or request.pages:
            missing = self._load_histories(listing)
        if self._options.get("logs"):
            self._load_fetched(self._fetcher.fetch_logs(request.wanted), request.wanted)
        if listing:
            self._keep(listing)
        if missing:
            raise KbqError(
                f"{self._api.wiki.name} has no page {_some(missing)}. Check the spelling, and --wiki. "
                "Anything else that you named was loaded."
            )

    def _listing(self) -> Listing:
        options, has_files = self._options, self._request.has_files
        listing = list_members(
            self._request.selection,
            self._request.query,
            self._request.by,
            wiki=self._wiki if has_files else self._api.wiki,
            endpoint=options.get("endpoint"),
            manners=self._manners,
        )
        # A file is read to its end anyway, so a sample of it would save little.
        size = (options.get("sample") or 0) if has_files else options.get("sample")
        return with_sample(listing, size, options.get("seed", 0))

    def _keep(self, listing: Listing) -> None:
        if self._store.has_graph:
            with self._store.connect() as graph:
                if read_state(graph).loads:
                    return save_listing(graph, listing, elsewhere=self._request.has_files)
        raise KbqError(f"No member has an edit that matches {' '.join(self._wanted(listing).options)}.")

    def _load_constructed(self, query: str) -> None:
        if self._request.by or self._options.get("sample") is not None:
            raise KbqError("--by and --sample need a SELECT of members, and this query is a CONSTRUCT.")
        self._store.progress.stage("Asking for the triples")
        endpoint = self._options.get("endpoint")
        triples = construct(query, wiki=self._wiki, endpoint=endpoint, manners=self._manners)
        file = InputFile(
            "a CONSTRUCT query",
            len(triples),
            digest([triples.decode()]),
            lambda: io.BufferedReader(io.BytesIO(triples)),
        )
        self._take([file], self._request.wanted)

    def _urls(self) -> list[str]:
        if not (dump := self._options.get("dump")):
            return self._request.urls
        is_named = self._wiki.database or not self._options.get("wiki")
        wiki = self._wiki if is_named else self._api.wiki
        return self._request.urls + published_files(dump, wiki, self._request.wanted, self._manners)

    def _load_files(self, urls: list[str], listing: Listing | None) -> None:
        request, wanted, note = self._request, self._wanted(listing), self._store.progress.note
        files = request.files + [url_file(url, self._manners) for url in urls]
        if listing:
            note(f"{_size(listing)} Keeping the edits of {_which(listing)}.")
        if self._options.get("dump"):
            note(f"Files to stream: {len(urls):,}, of {sum(file.size or 0 for file in files) / 1e6:,.1f} MB.")
        with self._members_file([*(listing.to_fetch if listing else ()), *request.items]) as members_file:
            self._take(files, replace(wanted, members_file=members_file))

    def _load_histories(self, listing: Listing | None) -> list[str]:
        """Returns the pages, of those named one by one, that the wiki lacks."""
        api, note = self._api, self._store.progress.note
        named = [*map(api.entity_title, self._request.items), *self._request.pages]
        members = [*map(api.entity_title, listing.to_fetch)] if listing else []
        if listing:
            note(
                f"{_size(listing)} Fetching {_which(listing)}: {_cost(self._fetcher.plan(members + named))}."
            )
            if listing.sample:
                note(self._exact_routes(listing))
        fetched = self._fetcher.fetch(members + named, self._request.wanted)
        gone = sorted(set(members).intersection(fetched.missing))
        if gone and len(gone) == len(members):
            raise KbqError(f"{api.wiki.name} has none of the members, such as {gone[0]}. Check --wiki.")
        self._load_fetched(fetched, self._wanted(listing))
        if gone:
            note(f"Listed as members, but not on {api.wiki.name}: {_some(gone)}.")
        return [title for title in named if title in fetched.missing]

    def _load_fetched(self, fetched: Fetched, wanted: Wanted) -> None:
        if fetched.files:
            self._take([replace(one_file(path), name=self._api.url) for path in fetched.files], wanted)
        self._fetcher.loaded()

    def _exact_routes(self, listing: Listing) -> str:
        everything = self._fetcher.plan([*map(self._api.entity_title, listing.members)])
        dump = "--dump history" if is_wikidata(listing.wiki) else "a history dump of the wiki"
        return f"For an exact answer add --sample 0 ({_cost(everything)}), or {dump}."

    def _wanted(self, listing: Listing | None) -> Wanted:
        request, selection = self._request, self._request.selection
        typed = []
        if listing:
            typed += [f"--class {listing.class_id}"] if listing.class_id else []
            typed += [f"--where {name}={value}" for name, value in listing.where]
            flags = {"--direct": listing.direct, "--members": listing.given, "--sparql": not selection}
            typed += [flag for flag, is_given in flags.items() if is_given]
            typed += [f"--sample {listing.sample} --seed {listing.seed}"] if listing.sample else []
        typed += [f"--item {item}" for item in request.items] + [f"--page {page}" for page in request.pages]
        return replace(request.wanted, options=(*typed, *request.wanted.options))

    @contextmanager
    def _members_file(self, members: list[str]) -> Iterator[Path | None]:
        path = self._folder / f"members-{digest(members)}"
        try:
            path.write_text("\n".join(members), encoding="utf-8")
            yield path if members else None
        finally:
            path.unlink(missing_ok=True)

    @property
    def _wiki(self) -> Wiki:
        """As far as it is known without asking it."""
        wiki = self._held.completed_by(self._request.wanted.wiki)
        return WIKIDATA if wiki == Wiki() else wiki

    @cached_property
    def _api(self) -> WikiApi:
        api = open_api(self._options.get("wiki"), self._folder, self._held, self._manners)
        return self.enter_context(closing(api))

    @cached_property
    def _fetcher(self) -> Fetcher:
        return Fetcher(self._api, self._folder / "fetched")


def open_api(name: str | None, folder: Path, held: Wiki, manners: Manners) -> WikiApi:
    """That of `name`, of the wiki `held` by the store whose history is in `folder`, or of Wikidata."""
    name, known = name or remembered_api(folder) or "", WIKIDATA if held == Wiki() else held
    # A file can name any host as its wiki, and only the user may point requests and the token there.
    if not name and not is_wikimedia(name := known.url or ""):
        raise KbqError(f"This store is for {known.name}. Give --wiki that wiki's address.")
    with ExitStack() as unless_refused:
        api = unless_refused.enter_context(closing(WikiApi(name, manners)))
        refuse_other_wiki(api.wiki, held)
        unless_refused.pop_all()
    if not is_wikimedia(api.url):
        (folder / API_ADDRESS).write_text(api.url, encoding="utf-8")
    return api


def _size(listing: Listing) -> str:
    return f"{listing.title}: {len(listing.members):,} member{'s' if len(listing.members) > 1 else ''}."


def _which(listing: Listing) -> str:
    return f"a random sample of {listing.sample:,} (seed {listing.seed})" if listing.sample else "all"


def _cost(plan: Plan) -> str:
    minutes = plan.seconds / 60
    time = f"{minutes / 60:,.0f} hours" if minutes > 120 else f"{minutes:.0f} minutes"
    return f"about {max(plan.requests, 2):,} requests and {time if minutes >= 1.5 else 'a minute or less'}"


def _some(titles: list[str]) -> str:
    return a_few([f'"{title}"' for title in titles], 5)
