package textutil

import "strings"

// IsStockPhrase reports whether a link's text is one such as "click here", which says nothing of its target.
func IsStockPhrase(anchor string) bool {
	const longest = 24
	if len(anchor) > longest {
		return false
	}
	// In API references "link" and "this" are names, and "more" is a command, so only a capital makes them stock.
	switch phrase := strings.Trim(anchor, " .…!>»›→[]()"); strings.ToLower(phrase) {
	case "click here", "here", "read more", "learn more", "see more", "more info", "more information", "find out more", "this page", "this link",
		"continue reading", "hier", "hier klicken", "mehr", "weiterlesen", "mehr erfahren", "ici", "cliquez ici", "en savoir plus", "lire la suite",
		"aquí", "haz clic aquí", "leer más", "más información", "clicca qui", "leggi di più", "lees meer", "klik hier", "clique aqui",
		"saiba mais", "こちら", "詳しくはこちら", "続きを読む", "点击这里", "подробнее":
		return true
	case "more":
		return phrase != "more"
	}
	return false
}
