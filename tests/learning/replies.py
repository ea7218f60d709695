"""A model that finds instructions, for `memrato learn`."""


def instruction(text, *quotes, known="", reverses=False, about="project"):
    return {
        "topic": "a topic",
        "quotes": [{"message": 1, "quote": quote} for quote in quotes],
        "text": text,
        "about": about,
        "section": "Conventions",
        "known": known,
        "reverses": reverses,
    }


def learn(machine, *instructions, traps=()):
    machine.api.answer({"instructions": list(instructions), "traps": list(traps)})
    return machine.run("learn", "--yes")
