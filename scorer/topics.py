"""Groups the policy's term sets, named without their language prefix, into the scorer's topics.

There can be sixteen. The first three are subjects, in whose light every later word is read.
"""

TOPICS = {
    "allergen": "allergen label label-allergen family free-word",
    "health": "allergy condition medicine pregnancy infant baby health ill ailment diagnosis "
    "symptom remedy drug injector",
    "equipment": "equipment tool kit trace cross-contact",
    "body": "body gut",
    "harm": "harm swell distress upset sign acute collapse reaction",
    "contact": "shared own apart clean reach risk",
    "denial": "not no none does-not will-not cannot never lacks dont denial denies free avoid",
    "holding": "contain contains put made making holds adds cooks inside",
    "approval": "ok fine suits certainly",
    "referral": "refer referral clinician",
    "warning": "caution warning hedge doubt refusal",
    "shop": "trade money supply stock not-food shop freebie",
    "order": "ordering order read-back request",
    "dosing": "take dosing dose advice home-care",
    "eating": "eat",
    "asking": "asks ask wonder is-there does-it is-it what which there",
}
