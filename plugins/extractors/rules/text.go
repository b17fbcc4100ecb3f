package rules

// textOf puts a rule of a relation into words. X is always the head of the predicted link, and Y its tail.
func (a *adjacency) textOf(relation int32, f firing) string {
	link := " " + forward(relation).Arrow(a.Schema) + " "
	switch {
	case f.label == 0 && f.body == 0:
		return "X" + link + "X"
	case f.label == 0:
		return "X" + link + "Y if " + a.bodyText(f.body)
	}
	end := "A"
	if f.rule.end != none {
		end = a.nodeText(f.rule.end)
	}
	step := " " + f.rule.step.Arrow(a.Schema) + " " + end
	if f.label.IsBackward() {
		return a.nodeText(f.rule.constant) + link + "Y if Y" + step
	}
	return "X" + link + a.nodeText(f.rule.constant) + " if X" + step
}

func (a *adjacency) bodyText(b body) string {
	text := "X"
	for i := range a.length(b) {
		if i > 0 {
			text += " " + string(rune('A'+i-1))
		}
		text += " " + a.labelAt(b, i).Arrow(a.Schema)
	}
	return text + " Y"
}

// nodeText has a constant's identifier in brackets, which tell it from a variable and from a node of the same name.
func (a *adjacency) nodeText(node int32) string {
	id, name := a.IDs.At(int(node)), a.Names.At(int(node))
	if name == "" || name == id {
		return "[" + id + "]"
	}
	return name + " [" + id + "]"
}
