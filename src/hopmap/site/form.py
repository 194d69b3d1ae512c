"""The words of the Check screen's form. Conventions are named as a student would say them."""

from hopmap.text.message import say, say_as

LABELS = {
    "units": say("Units are"),
    "update": say("They update"),
    "order": say("In the order"),
    "tie": say("A field of 0"),
    "scale": say("The sum over the patterns"),
    "diagonal": say("Self-connections"),
    "energy_form": say("The energy"),
    "firing": say("At a temperature"),
    "score": say("A pattern's score"),
    "clip": say("A negative activation"),
    "strict": say("A stored pattern needs"),
    "sampling": say("A sampled unit"),
    "hidden_terms": say("Learning uses, for h"),
}
"""Each convention's label, in the order of the form. A choice continues its label."""

CHOICES: dict[str, dict[str, object]] = {
    "update": {
        "random": say_as("They update", "singly, at random"),
        "sequential": say_as("They update", "singly, in turn"),
        "synchronous": say_as("They update", "all at once"),
    },
    "tie": {
        "keep": say_as("A field of 0", "leaves the unit as it is"),
        "on": say_as("A field of 0", "turns the unit on"),
        "off": say_as("A field of 0", "turns the unit off"),
        "coin": say_as("A field of 0", "lets a coin decide"),
        "zero": say_as("A field of 0", "gives the value 0"),
    },
    "scale": {
        "1": say_as("The sum over the patterns", "is not scaled"),
        "1/N": say_as("The sum over the patterns", "is divided by the units"),
        "1/P": say_as("The sum over the patterns", "is divided by the patterns"),
    },
    "diagonal": {
        "zero": say_as("Self-connections", "are set to 0"),
        "keep": say_as("Self-connections", "are kept"),
    },
    "energy_form": {
        "standard": say_as("The energy", "counts each link once"),
        "no-half": say_as("The energy", "counts each link twice"),
        "half": say_as("The energy", "counts half of each link"),
        "goodness": say_as("The energy", "is negated, as goodness"),
    },
    "firing": {
        "glauber": "P = 1/(1 + exp(ΔE/T))",
        "logistic": "P = 1/(1 + exp(−h/T))",
        "metropolis": "P = min(1, exp(−ΔE/T))",
    },
    "score": {
        "matches": say_as("A pattern's score", "counts the matches"),
        "twice_matches": say_as("A pattern's score", "counts the matches twice"),
        "minus_distance": say_as("A pattern's score", "is minus the distance"),
    },
    "strict": {
        "true": say_as("A stored pattern needs", "no field of 0"),
        "false": say_as("A stored pattern needs", "only to stay as it is"),
    },
    "sampling": {
        "expected": say_as("A sampled unit", "is on by chance"),
        "round": say_as("A sampled unit", "is on if P ≥ ½"),
    },
    "hidden_terms": {
        "mean": say_as("Learning uses, for h", "its mean"),
        "sample": say_as("Learning uses, for h", "its state"),
        "sample-mean": say_as("Learning uses, for h", "its state, then its mean"),
    },
    "clip": {
        "true": say_as("A negative activation", "becomes 0"),
        "false": say_as("A negative activation", "stays negative"),
    },
}

ARGUMENT_LABELS = {
    "state": say("State"),
    "to": say("Target state"),
    "unit": say("Unit"),
    "steps": say("Steps"),
    "temperature": say("Temperature"),
    "patterns": say("Patterns"),
    "start": say_as("noun", "Start"),
    "schedule": say("Temperatures in turn"),
}

FORM_WORDS = {
    **LABELS,
    "title": say("Check my homework"),
    "network": say("Your network"),
    "course": say("In your course"),
    "question": say("The question"),
    "kind": say("The network is"),
    "hopfield": say_as("The network is", "a Hopfield net"),
    "bam": say_as("The network is", "a BAM"),
    "hamming": say_as("The network is", "a Hamming net"),
    "maxnet": say_as("The network is", "a MAXNET"),
    "rbm": say_as("The network is", "an RBM"),
    "continuous": say_as("The network is", "a continuous net"),
    "bipolar": say_as("Units are", "−1 or +1"),
    "binary": say_as("Units are", "0 or 1"),
    "weights": say("Weights"),
    "patterns": say("Patterns"),
    "pairs": say("Pairs"),
    "inputs": say("Inputs"),
    "file": say("File"),
    "thresholds": say("Thresholds"),
    "biases": say("Biases"),
    "visible_biases": say("Visible biases"),
    "hidden_biases": say("Hidden biases"),
    "gain": say("Gain"),
    "epsilon": say("Inhibition ε"),
    "paste": say("You can paste from a spreadsheet, LaTeX or Python."),
    "open": say("Open a problem file"),
    "save": say("Save as a problem file"),
    "link": say("Copy a link to this problem"),
    "link holds": say("The link holds the problem. Nothing is uploaded."),
    "copied": say("The link is copied."),
    "bad link": say("This link is cut short or damaged. Ask for it again. What you typed is kept."),
    "bad file": say("This is not a problem file in UTF-8 text. What you typed is kept."),
    "read as": say("Your network, as hopmap reads it"),
}
