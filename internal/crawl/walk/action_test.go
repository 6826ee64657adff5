package walk

import (
	"strings"
	"testing"
)

func TestActionsAreToldFromPages(t *testing.T) {
	for want, list := range map[certainty]string{
		certain: `/?add-to-cart=7 /shop/?add_to_wishlist=7 /cart/?remove_item=ab12 /?addToCart=7 /?logout /?mylogout= /p?delete=7 /p?edit
			/logout /logout.php /en/logout/ /user/logout /users/sign_out /Account/LogOff /my-account/customer-logout/ /api/auth/signout
			/abmelden /fr/d%C3%A9connexion /cerrar-sesion /doku.php?id=a&do=edit /index.php?title=A&action=edit&redlink=1
			/w?action=delete /w?action=purge /w?action=watch /w?action=rollback /w?veaction=edit /wp-login.php?action=logout
			/index.php?task=user.logout /index.php?route=account/logout /index.php?route=checkout/cart/add /?q=node/7/edit
			/index.php?topic=1;action=markasread /node/7/edit /node/2024/edit /products/7/delete /Products/Edit/7 /products/7/add-to-cart
			/cart/add /cart/add?id=7 /cart/change?line=1 /cart/123:1 /wishlist/index/add/product/7/ /catalog/product_compare/add/product/7
			/add-to-cart/7 /mark-all-read /unsubscribe/7 /p?unsubscribe=a /p?_wpnonce=ab12 /p?sectok=ab12 /p?csrf_token=ab12 /p?form_key=ab
			/p?0123456789abcdef0123456789abcdef=1 /docs/a?action=edit`,
		likely: `/shop/logout /logout.html /unsubscribe /forum/mark-read /posts/7/vote /vote?id=7 /p?vote=up /p?add=7 /delete.php?id=7
			/delete_comment.php?id=7 /profile/edit /wiki/Soup/edit /ucp.php?mode=logout /index.php?page=logout //docs.example.test/auth/logout`,
		possible: `/docs/api/delete /docs/15/delete /docs/auth/logout /docs/cart/add /wiki/Edit /wiki/Logout /blog/logout /tag/edit/2
			/2024/05/vote/ /blog/2024/delete /products/add-to-cart /bin/edit/Main/Home /operators/delete /vote /vote/2024 /videos/7/watch
			/watch?v=7 /p?watch=7 /hotels?rate=5 /questions/7/delete-file /subscribe`,
		unlikely: `/ /blog/how-to-logout /commands/purge.html /products/add-to-cart-button /sql-delete.html /servlet/logout.html /cart
			/?q=delete /?q=logout /?s=add-to-cart /?title=Logout /?page=Logout /?action=view /?action=history /?action=editorial
			/?action=show_vote /?annonce=7 /?edition=2 /?transaction=buy /?attraction=lock /?do=login&sectok= /?tag=csrf /editor /?likes=7
			/p?edit=false /publish/content/a.pdf`,
	} {
		for url := range strings.FieldsSeq(list) {
			if strings.HasPrefix(url, "//") {
				url = "https:" + url
			} else {
				url = "https://example.test" + url
			}
			got := [...]bool{CheckLink(url, true) != nil, CheckLink(url, false) != nil, CheckAction(url) != nil}
			if want := [...]bool{want >= possible, want >= likely, want == certain}; got != want {
				t.Errorf("%s is refused from a nofollow link, another link and a sitemap: %v, want %v", url, got, want)
			}
		}
	}
}
