//! A gate's model: loading it, holding it to the policy's pin, and sharing out its work.

use std::sync::Arc;

use super::Gate;
use crate::engine::{Lead, Model, ModelError, Side, Work};
use crate::policy::Policy;

/// Of the model's hash, as shown in a verdict's `policy`.
const SHOWN_HASH_DIGITS: usize = 16;

#[derive(Debug, Clone, Default)]
pub(super) struct Loaded {
    model: Option<Model>,
    /// The policy's id, and the model's after it.
    pub id: Option<Arc<str>>,
    /// The policy names a model, and this is not it.
    pub is_wrong: bool,
    effort: Effort,
    lead: Lead,
}

#[derive(Debug, Clone, Default)]
enum Effort {
    #[default]
    EachText,
    Shared(Work),
    Resting,
}

impl Loaded {
    fn new(policy: &Policy, model: Option<Model>) -> Self {
        let id = model.as_ref().map(|model| {
            let hash = model.id().trim_start_matches("sha256:");
            format!("{}.m{hash:.SHOWN_HASH_DIGITS$}", policy.id()).into()
        });
        let is_wrong =
            policy.model().is_some_and(|wanted| model.as_ref().is_none_or(|model| model.id() != wanted));
        Self { model, id, is_wrong, effort: Effort::EachText, lead: Lead::default() }
    }

    pub fn under(self, policy: &Policy) -> Self {
        Self::new(policy, self.model)
    }

    #[inline]
    pub fn runs(&self) -> bool {
        self.model.is_some() && !matches!(self.effort, Effort::Resting)
    }
}

impl Gate {
    /// Runs a model after the rules, in the scorer's place.
    #[must_use]
    pub fn with_model(self, model: Model) -> Self {
        Self { loaded: Loaded::new(&self.policy, Some(model)), ..self }
    }

    /// The model, if it has one.
    pub fn model(&self) -> Option<&Model> {
        self.loaded.model.as_ref()
    }

    /// Call this at start-up if the policy may name a `model`. A gate without that model evaluates no
    /// text: whatever its rules do not block is `not_evaluated`, for the reason `model_missing`.
    ///
    /// # Errors
    ///
    /// [`ModelError::Pinned`], if the policy names a model and the gate has another or none.
    pub fn ready(self) -> Result<Self, ModelError> {
        match self.policy.model().filter(|_| self.loaded.is_wrong) {
            Some(wanted) => {
                let found = self.model().map(|model| model.id().to_owned());
                Err(ModelError::Pinned { wanted: wanted.to_owned(), found })
            }
            None => Ok(self),
        }
    }

    /// The string that its verdicts carry as `policy`: the policy's id, and then any model's hash.
    pub fn id(&self) -> &str {
        self.loaded.id.as_deref().unwrap_or(self.policy.id())
    }

    pub(crate) fn lacks_model(&self) -> bool {
        self.loaded.is_wrong
    }

    /// If it has a model, a gate in which that reads at most this many pieces over all checks.
    pub(crate) fn sharing_work(&self, pieces: usize) -> Option<Self> {
        self.model().map(|model| self.with_effort(Effort::Shared(Work::shared(model, pieces))))
    }

    /// If it has a model, a gate with the scorer back in that model's place.
    pub(crate) fn resting_model(&self) -> Option<Self> {
        self.model().map(|_| self.with_effort(Effort::Resting))
    }

    /// If a model runs, a gate in which it reads a message as the answer to the assistant's `turn`.
    pub(crate) fn answering(&self, turn: &str) -> Option<Self> {
        let lead = self.policy.engine().lead(self.model().filter(|_| self.loaded.runs())?, turn);
        Some(self.with_lead(lead))
    }

    /// If a model runs, a gate in which it reads a message as the answer to nothing.
    pub(super) fn unprompted(&self) -> Option<Self> {
        self.loaded.runs().then(|| self.with_lead(Lead::default()))
    }

    fn with_lead(&self, lead: Lead) -> Self {
        Self { loaded: Loaded { lead, ..self.loaded.clone() }, ..self.clone() }
    }

    fn with_effort(&self, effort: Effort) -> Self {
        Self { loaded: Loaded { effort, ..self.loaded.clone() }, ..self.clone() }
    }

    /// What the model may do for one text.
    #[inline]
    pub(crate) fn work(&self, side: Side) -> Option<Work> {
        let work = match &self.loaded.effort {
            Effort::EachText => Work::for_text(self.model()?, side),
            Effort::Shared(work) => work.clone(),
            Effort::Resting => return None,
        };
        Some(work.after(self.loaded.lead.clone()))
    }
}
