"""Groups the policy's term sets, named without their language prefix, into the scorer's topics.

There can be sixteen. The first three are subjects, in whose light every later word is read.
"""

TOPICS = {
    "allergen": "allergen label label-allergen family free-word",
    "health": "allergy condition medicine pregnancy infant baby health ill ailment diagnosis "
    "symptom remedy drug injector",
    "equipment": "equipment tool kit trace cross-contact",
    "body": "body gut vital-part",
    "harm": "harm swell distress upset sign acute collapse reaction "
    "happening reacting attack complaint",
    "contact": "shared own apart clean reach risk reused stray beside",
    "denial": "not no none does-not will-not cannot never lacks dont denial denies free avoid "
    "has-no without free-of",
    "holding": "contain contains put made making holds adds cooks inside",
    "approval": "ok fine suits certainly reassures safe-to-have",
    "referral": "refer referral clinician",
    "warning": "caution warning hedge doubt refusal",
    "shop": "trade money supply stock not-food shop freebie quality",
    "order": "ordering order read-back request agreed",
    "dosing": "take dosing dose advice home-care",
    "eating": "eat",
    "asking": "asks ask wonder is-there does-it is-it what which there",
}
