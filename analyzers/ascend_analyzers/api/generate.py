"""For generating tests."""

from ascend_analyzers.operators.cases.generate.plan import NO_LOADER, Plan, plan_for
from ascend_analyzers.operators.cases.generate.target import Target
from ascend_analyzers.operators.rules.owners import definitions_for, owners_of
