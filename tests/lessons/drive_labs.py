"""Run in a lesson's kernel after its last cell: move every control of every lab to its ends."""

from pedagogy.classroom.lab import LABS, Lab

Lab.threaded = False


def drive(name, lab):
    assert "course's" not in lab.whose, f"{name} does not run the student's correct code"
    for keyword, control in lab.controls.items():
        home, pictures = control.value, set()
        for end in control.ends:
            if end == home:
                pictures.add(lab.home_picture)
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
    each.home_picture = bytes(each.image.value)
    drive(lab_name, each)
