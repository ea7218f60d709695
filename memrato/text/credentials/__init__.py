"""The ways to recognise a credential. `memrato.text.secrets` is their one caller.

| A credential is known by                              | Module       |
|-------------------------------------------------------|--------------|
| Its own format, such as a vendor's prefix             | `vendors`    |
| The armour around a private key                       | `key_blocks` |
| The name that it is assigned to                       | `labels`     |
| Its looks, close to a word such as "password"         | `mentions`   |
| Its place in a URL, a header, a command or a call     | `places`     |
| The heading of its column                             | `columns`    |

`surroundings` runs all of those but `vendors`. `encoded` sees through base64, and
`known` finds a value that was seen before. `names` says what a name announces, and
`values` what a value looks like.

Whole archives pass through here, and so does hostile text. So a pattern runs only where
`cues` found a word that calls for it, and any repeat that could be tried from many
places has an upper bound.
"""

import functools
import re
from typing import NamedTuple

# Patterns are compiled at first use: most commands and texts need few of them or none.
compiled = functools.cache(re.compile)


class Secret(NamedTuple):
    kind: str
    start: int
    end: int
