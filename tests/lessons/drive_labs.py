"""Run in a lesson's kernel after its last cell: move every control of every lab to its ends."""

from pedagogy.classroom.lab import LABS, Lab

Lab.threaded = False


def drive(name, lab):
    assert "course's" not in lab.whose, f"{name} does not run the student's correct code"
    at_home = bytes(lab.image.value)
    lab._moved(None)
    same = not lab.error and bytes(lab.image.value) == at_home
    assert same, f"{name} reads a variable that a later cell changes, or has no seed: {lab.error}"
    for keyword, control in lab.controls.items():
        home, pictures = control.value, set()
        for end in control.ends:
            if end == home:
                pictures.add(at_home)
                continue
            control.value = end
            if lab.error:
                raise AssertionError(f"{name} fails at {keyword}={end!r}") from lab.error
            pictures.add(bytes(lab.image.value))
        control.unobserve(lab._moved, "value")  # going home needs no run
        control.value = home
        assert len(pictures) == len(control.ends), f"{keyword} does not change {name}'s picture"


assert len(LABS) >= 2, "a lesson has two labs or more"
for lab_name, each in LABS.items():
    drive(lab_name, each)
