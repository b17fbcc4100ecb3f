package conformance

import (
	"cmp"
	"fmt"

	"github.com/linklab/linklab/orchestrator/spec"
)

// acceptsItsSpace tries each listed value and each end of a range against the schema and the plugin's own rules.
func (h *harness) acceptsItsSpace() error {
	if h.plugin.Space() == nil {
		return nil
	}
	samples, err := spec.SpaceSamples(h.ctx, h.plugin, cmp.Or(h.params, "{}"))
	if err != nil {
		return err
	}
	for _, params := range samples {
		if err := h.accepts(string(params)); err != nil {
			return fmt.Errorf("with the params %s: %w", params, err)
		}
	}
	return nil
}
