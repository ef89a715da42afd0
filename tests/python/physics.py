"""Drops things on written colliders in MuJoCo."""

import xml.etree.ElementTree as ET
from pathlib import Path

import mujoco
import numpy as np


def fixed_with_probe(folder: Path, geom: dict[str, str]):
    """The folder's object held still, and one free geom. Contact is as stiff as the step allows."""
    root = ET.parse(folder / "model.xml").getroot()
    for mesh in root.iter("mesh"):
        mesh.set("file", str(folder / mesh.get("file")))
    for body in root.iter("body"):
        for joint in body.findall("freejoint"):
            body.remove(joint)
    probe = ET.SubElement(root.find("worldbody"), "body")
    ET.SubElement(probe, "freejoint")
    ET.SubElement(probe, "geom", geom, priority="1", solref="0.001 1", solimp="0.95 0.99 0.0001")
    model = mujoco.MjModel.from_xml_string(ET.tostring(root, encoding="unicode"))
    model.opt.timestep = 0.0002
    return model


def drop(model, start, seconds: float) -> np.ndarray:
    """Where the probe's centre is that much later."""
    data = mujoco.MjData(model)
    data.qpos[:3] = start
    mujoco.mj_step(model, data, round(seconds / model.opt.timestep))
    assert not any(warning.number for warning in data.warning)
    return data.qpos[:3].copy()
