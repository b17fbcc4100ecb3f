package record

import "github.com/linklab/linklab/orchestrator/protocol"

// migrate fills in what a record of format 1 left unsaid, as it held then. It changes no figure, and
// [Record.Format] stays, since some rules of that format's protocol have no key.
// The digests of its rows take a pass over the scores, so [Record.DigestsOf] finds them on demand.
func (r *Record) migrate() {
	if r.Format > 1 {
		return
	}
	for i := range r.Results {
		result := &r.Results[i]
		if result.IsRanking() {
			result.Protocol.Side = protocol.BothSides
		}
		for repeat := range result.Repeats {
			result.Repeats[repeat].Audit.Unit = result.Unit()
		}
	}
}

// Unit is what the result's splits held out as a whole. Where the audit does not say, the kind of split does.
func (r *Result) Unit() protocol.Unit {
	if len(r.Repeats) > 0 && r.Repeats[0].Audit.Unit != "" {
		return r.Repeats[0].Audit.Unit
	}
	switch r.Protocol.Split.Kind {
	case protocol.Random, protocol.KFold:
		return protocol.PairUnit
	case protocol.ColdHead:
		return protocol.HeadUnit
	case protocol.ColdTail:
		return protocol.TailUnit
	case protocol.Time:
		return protocol.MomentUnit
	default:
		return protocol.UnknownUnit
	}
}
