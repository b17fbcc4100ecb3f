package record

import "github.com/linklab/linklab/internal/number"

// Winner is the method that a repeat tested, as it was trained.
type Winner struct {
	Extractors     []UsedStep     `json:"extractors"`
	Learner        *UsedStep      `json:"learner,omitempty"`
	Rerank         int            `json:"rerank,omitempty"`
	Blend          number.Weights `json:"blend,omitempty"`
	TunedBlend     bool           `json:"tuned_blend,omitempty"`
	LearnerPerPart bool           `json:"learner_per_part,omitempty"`
}

// UsedStep is a step whose Params lack those that had no effect, and those that its plugin set itself.
type UsedStep struct {
	Step
	// Automatic has the values that the plugin gave a param: several, if it fitted a model for each relation.
	Automatic map[string][]any `json:"automatic,omitempty"`
	// AsScore says that a learner got the extractor's score in place of its features.
	AsScore  bool `json:"as_score,omitempty"`
	CrossFit int  `json:"cross_fit,omitempty"`
	// Adapter is set for the steps `run` and `scores`.
	Adapter string `json:"adapter,omitempty"`
}
