"""The course's one phone set, TIMIT's 61 symbols, and the ways into and out of it."""

from pedagogy.speech.labels import Label

GROUPS = {
    "vowels": ["ah", "ax", "uh"],
    "fricatives": ["dh", "f", "sh"],
    "plosives": ["b", "g", "p"],
}

# Each stop or affricate, and TIMIT's label for the silent closure before its release.
CLOSURE_OF = {stop: stop + "cl" for stop in "bdgptk"} | {"jh": "dcl", "ch": "tcl"}
CLOSURES = frozenset(CLOSURE_OF.values())
PAUSES = frozenset({"h#", "pau", "epi"})
_OTHERS = (
    "dx q s sh z zh f th v dh m n ng em en eng nx l r w y hh hv el "
    "iy ih eh ey ae aa aw ay ah ao oy ow uh uw ux er ax ix axr ax-h"
)
PHONES = frozenset({*CLOSURE_OF, *CLOSURES, *PAUSES, *_OTHERS.split()})


def _table(pairs: str) -> dict[str, str]:
    return dict(pair.split("=") for pair in pairs.split())


# The 39 classes of Lee and Hon (1989). The glottal stop q belongs to none.
FOLDED = (
    {phone: phone for phone in PHONES - {"q"}}
    | dict.fromkeys(CLOSURES | PAUSES, "sil")
    | _table("ao=aa ax=ah ax-h=ah axr=er hv=hh ix=ih el=l em=m en=n nx=n eng=ng zh=sh ux=uw")
)


def join_closures(labels: list[Label]) -> list[Label]:
    """Label stops as aligners do: closure and release as one, and a lone closure as its stop."""
    joined: list[Label] = []
    previous = None
    for start, end, phone in labels:
        if phone in CLOSURE_OF and previous == CLOSURE_OF[phone]:
            start = joined.pop()[0]
        joined.append((start, end, phone.removesuffix("cl")))
        previous = phone
    return joined
