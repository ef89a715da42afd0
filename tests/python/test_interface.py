"""Today's interface against the recorded one, and that the comparison tells a break from an addition."""

import re
import shutil
import sys

import pytest
from command import ROOT
from headers import Headers
from interface import breaks, recorded
from interface_facts import SECTIONS, c_facts, flag_facts, help_of

needs_64_bits = pytest.mark.skipif(sys.maxsize < 2**32, reason="the recorded offsets are of 64-bit machines")


def promised(section):
    facts = {subject: text for subject, text in recorded().items() if subject.startswith(f"{section} ")}
    assert len(facts) > 100
    return facts


@pytest.mark.parametrize("section", [pytest.param("c", marks=needs_64_bits), *list(SECTIONS)[1:]])
def test_all_that_was_released_is_still_there(section):
    broken = breaks(promised(section), SECTIONS[section]())
    assert not broken, "\n".join(["Released programs would break; see docs/contributing.md.", *broken])


def breaks_after(folder, *edits):
    shutil.copytree(ROOT / "include", folder / "include")
    for header, old, new in edits:
        path = folder / "include/dunnage" / header
        text, count = re.subn(old, new, path.read_text(), count=1)
        assert count == 1
        path.write_text(text)
    return breaks(promised("c"), c_facts(Headers(folder / "include")))


@needs_64_bits
def test_additions_to_the_headers_break_nothing(tmp_path):
    assert not breaks_after(
        tmp_path,
        ("carton.h", "} dn_carton_def;", "double humidity;\n} dn_carton_def;"),
        ("carton.h", "\n} dn_board;", ", DN_BOARD_AAA = 100\n} dn_board;"),
        (
            "world.h",
            "DN_API void dn_world_reset",
            "DN_API void dn_world_rest(int x);\nDN_API void dn_world_reset",
        ),
        ("world.h", r"dn_world_time\(const dn_world \*world", "dn_world_time(const dn_world *renamed"),
    )


@needs_64_bits
def test_each_break_of_the_headers_is_named(tmp_path):
    broken = breaks_after(
        tmp_path,
        ("film.h", "double peel_force;", "float peel_force;"),
        ("world.h", "bool held; ", "bool held, slips; "),
        ("world.h", r"DN_API void dn_world_reset\(.*", ""),
        ("world.h", "size_t count, size_t steps", "size_t count, int steps"),
        ("gripper.h", "} dn_vacuum_event;", "int valve;\n} dn_vacuum_event;"),
        ("link.h", "DN_LINK_GOAL = 2", "DN_LINK_GOAL = 3"),
    )
    assert {line.split()[1] for line in broken} == {
        "dn_film_state.peel_force",
        *("dn_grasp_state.held_at", "dn_grasp_state.lost_at", "dn_grasp_state.released_at"),
        "dn_world_reset",
        "dn_worlds_step",
        "dn_vacuum_event",
        "DN_LINK_GOAL",
    }
    assert 'c DN_LINK_GOAL was "dn_link_timing, 2", and is now "dn_link_timing, 3"' in broken


def test_a_removed_flag_and_a_narrowed_range_are_named_and_a_wider_range_is_not():
    def edited(command):
        text = re.sub(r"  --keep-parts .*\n", "", help_of(command)) if command == "collide" else ""
        return text.replace("from 8 to 255", "from 9 to 255").replace("from 0 to 100;", "from 0 to 200;")

    of_collide = {
        subject: text for subject, text in promised("flag").items() if subject.split()[1] == "collide"
    }
    assert breaks(of_collide, flag_facts(edited)) == [
        'flag collide --max-vertices range was "from 8 to 255", and is now "from 9 to 255"',
        'flag collide --keep-parts was "switch", and is gone',
    ]
