"""Builds a member from its settings. A new kind needs those in the schema, and a case here."""

from collections.abc import Callable, Sequence

from precofact.schema import spec
from precofact.schema.cases import Case, Opinion

Member = Callable[[Sequence[Case]], list[Opinion]]


def load_member(settings: spec.Member, fast: bool) -> Member:
    # Imported here, so that a verifier pays only for the libraries of the members it has.
    match settings:
        case spec.Classifier():
            from precofact.models.classifier import Classifier

            return Classifier(settings, fast)
        case spec.FakeNet():
            from precofact.models.fakenet import FakeNetMember

            return FakeNetMember(settings, fast)
        case spec.Prompted():
            from precofact.models.prompted import PromptedMember

            return PromptedMember(settings)
