package look

// Tone is a class in the style sheet, which gives a colour and an icon. Severities are tones too.
type Tone string

// The tones.
const (
	Error   Tone = "error"
	Warning Tone = "warning"
	Notice  Tone = "notice"
	Good    Tone = "good"
	Unknown Tone = "unknown"
	Plain   Tone = "plain"
	Off     Tone = "off"
)
