"""What policies know of the cluster that an object goes to."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from templater.kube.crds import Crds
from templater.kube.selectors import Labels
from templater.kube.workloads import WorkloadKey


class Surroundings(NamedTuple):
    kube_version: str
    crds: Crds
    namespace_labels: Mapping[str, Labels]
    namespace_annotations: Mapping[str, Labels]
    autoscaled: Collection[WorkloadKey]
