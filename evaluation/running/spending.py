"""The spending cap: a call is charged its worst case before it is made, and corrected after."""

from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from evaluation.models import Reservation, Runner, Spending, Study, Wave
from evaluation.running.costs import UNIT, money
from evaluation.running.statements import changed, inserted

_ADD = "UPDATE evaluation_spending SET amount = amount + %s WHERE account = %s"
_RESERVE = "INSERT INTO evaluation_reservation (account, runner) VALUES (%s, %s)"
_RELEASE = "DELETE FROM evaluation_reservation WHERE id = %s"


class Charge(NamedTuple):
    reservation: int
    amount: int


@dataclass(frozen=True)
class Budget:
    account: str
    cap: int | None
    setting: str  # where the user raises the cap

    def spent(self) -> int:
        amounts = Spending.objects.filter(account=self.account).values_list("amount", flat=True)
        return amounts.first() or 0

    def open(self) -> None:
        Spending.objects.get_or_create(account=self.account)

    def reserve(self, amount: int, runner: str) -> Charge | None:
        """None where the amount does not fit under the cap."""
        if self.cap is None:
            fits = changed(_ADD, amount, self.account)
        else:
            fits = changed(f"{_ADD} AND amount <= %s", amount, self.account, self.cap - amount)
        return Charge(inserted(_RESERVE, self.account, runner), amount) if fits else None

    def settle(self, charge: Charge, cost: int) -> None:
        changed(_ADD, cost - charge.amount, self.account)
        changed(_RELEASE, charge.reservation)

    def is_exhausted(self, amount: int) -> bool:
        """Whether the amount cannot fit, even once the calls in flight have ended."""
        live = Runner.objects.values("key")
        in_flight = Reservation.objects.filter(account=self.account, runner__in=live).exists()
        return not in_flight and self.cap is not None and self.spent() + amount > self.cap

    def remedy(self, amount: int) -> str:
        return (
            f"The spending cap of {money(self.cap or 0)} is reached: {money(self.spent())} is "
            f"spent, and the next call could cost {money(amount)}. Raise {self.setting}."
        )


def wave_budget(wave: Wave) -> Budget:
    """One for a wave's responses and its judge, over all the runs that collect them."""
    return _capped(wave.study, f"wave-{wave.pk}")


def canary_budget(study: Study, today: date) -> Budget:
    """One for all the canary's runs in a period as long as a wave's, however many they are."""
    period = (today.toordinal() - 1) // study.design.schedule.cadence_days
    return _capped(study, f"canary-{study.pk}-{period}")


def _capped(study: Study, account: str) -> Budget:
    cap = study.design.spending.cap_per_wave
    return Budget(
        account=account,
        cap=None if cap is None else round(cap * UNIT),
        setting="cap_per_wave under [spending] in the study file",
    )
