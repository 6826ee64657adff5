package templates

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// The words here are those that authors of URLs and style sheets use everywhere. They only name and confirm what the pages show.

// meanings turns lines such as "tag tags etiqueta" into a map from each word to the first of its line.
func meanings(lines ...string) map[string]string {
	all := map[string]string{}
	for _, line := range lines {
		words := strings.Fields(line)
		for _, word := range words {
			all[word] = words[0]
		}
	}
	return all
}

// termWords come before the name of a tag, an author or the like.
var termWords = meanings(
	"tag tags tagged label labels keyword keywords schlagwort schlagworte etiqueta etiquetas etiquette étiquette mot-cle метка тег タグ 标签",
	"category categories cat kategorie kategorien categorie catégorie categoria categoría categorias kategoria kategori rubrik rubrique "+
		"rubrika категория категорія カテゴリ 分类 분류",
	"author authors autor autoren auteur autore автор", //nolint:misspell // German
	"collection collections",
	"term taxonomy",
	"brand brands",
)

// indexWords name the list of all that a site has published.
var indexWords = meanings(
	"archive archives archiv archivo archivio arquivo archief",
	"blog blogs posts",
	"news actualites aktuelles noticias nieuws notizie",
	"articles",
)

// kindWords name what a page is about.
var kindWords = meanings(
	"post", "article", "product", "attachment", "recipe", "event", "job", "course", "topic thread viewtopic showthread",
)

// schemaKinds are the types of structured data that say the same, the most telling first.
var schemaKinds = []struct{ schemaType, kind string }{
	{"DiscussionForumPosting", "topic"}, {"QAPage", "question"}, {"JobPosting", "job"}, {"Recipe", "recipe"},
	{"BlogPosting", "post"}, {"NewsArticle", "article"}, {"Product", "product"}, {"ProductGroup", "product"}, {"Event", "event"},
	{"Course", "course"}, {"ProfilePage", "profile"},
}

// roleWords show that a class names its page's template, as in "template-product", and fillerWords add nothing to such a name.
var (
	roleWords   = meanings("template", "page", "type", "view", "single", "section", "layout")
	fillerWords = meanings("default", "node", "id", "php", "html")
)

// stateWords begin a class that tells pages of one template apart, as in "has-sidebar".
var stateWords = meanings("has", "is", "no", "not", "with", "without", "logged", "js")

// layoutWords say where an element is or how it looks, and so make no name for a template.
var layoutWords = meanings("main content contents container wrapper wrap inner outer body site header head title titlepage heading " +
	"entry row col column columns grid flex block box area primary left right center top text full width wide narrow sidebar " +
	"clearfix relative hidden active root app prose group parent child dark light singular logo brand panel")

// wordsOf splits a class or a part of a URL into words in lower case.
func wordsOf(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsMark(r) })
}

// slug returns some words as a name that a shell takes without quotes, or "" if they make none.
func slug(words []string) string {
	const longest = 24
	for ; len(words) > 0; words = words[:len(words)-1] {
		if name := strings.Join(words, "-"); len([]rune(name)) <= longest {
			return name
		}
	}
	return ""
}

// meaningOf returns what the first of some words that a vocabulary has means, or "".
func meaningOf(vocabulary map[string]string, words []string) string {
	if i := slices.IndexFunc(words, func(word string) bool { return vocabulary[word] != "" }); i >= 0 {
		return vocabulary[words[i]]
	}
	return ""
}

func without(vocabulary map[string]string, words []string) []string {
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool { return vocabulary[word] != "" })
}

// pageWords come before the number of a page in a URL.
const pageWords = `pages?|paged|pg|seite|pagina|p%C3%A1gina|strona|strana|stranka|stranica|sida|side|sivu|oldal|sayfa|halaman|trang`

var languageFolder = regexp.MustCompile(`^(ar|bg|cs|da|de|el|en|es|et|fa|fi|fr|he|hi|hr|hu|id|it|ja|ko|lt|lv|nb|nl|no|pl|pt|ro|ru|` +
	`sk|sl|sr|sv|th|tr|uk|vi|zh)([-_][a-z]{2,4})?$`)
