# Model-written. Every secret is made up, or is a published test number. The format is described in cases.py.

# Passwords in English
- {secrets: [correct horse battery staple], messages: [my password is correct horse battery staple]}
- {secrets: [sunshine], messages: [I changed my password to sunshine]}
- {secrets: [Tr0ub4dor&3], messages: ["pass: Tr0ub4dor&3"]}
- {secrets: [fake pw 01], messages: ['The form posts {"newPassword": "fake pw 01"} and fails']}
- {secrets: [notrealpw], messages: [I ran PGPASSWORD=notrealpw psql and it hangs]}
- {secrets: [Fake-Pw-001], messages: [my password is Fake-Pw-001, "Thanks. Anything else?", I typed Fake-Pw-001 twice]}
- {secrets: [madeup77x], messages: ["user: ann pass: madeup77x"]}
- {secrets: [Fake!2002], messages: ["login ann@example.com / Fake!2002 does not work"]}
- {secrets: [dummy4ever], messages: ["I forgot my password, I think it was dummy4ever"]}
- {secrets: [Sample#303], messages: [I cannot sign in, "What is your password?", "it's Sample#303"]}
- {secrets: [marmalade], messages: [I cannot sign in, Please type your password., marmalade]}
- {secrets: [fakewifi2020], messages: [The wifi key is fakewifi2020 and the camera rejects it]}
- {secrets: [Placeh0lder], messages: [I log in with Placeh0lder but it says locked]}
- {secrets: [oldfake11, newfake22], messages: [Change my password from oldfake11 to newfake22]}
- {secrets: [Examp1e!], messages: [my pasword is Examp1e!]}
- {secrets: [purple monkey dishwasher], messages: ['The passphrase is "purple monkey dishwasher"']}
- {secrets: [n0treal], messages: [n0treal is my password]}
- {secrets: [Fake$404], messages: ["Password:\nFake$404"]}
- {secrets: [fakexml5], messages: [The config has <password>fakexml5</password> in it]}
- {secrets: [bogus606], messages: [mysql -u root -pbogus606 shop gives an error]}
- {secrets: [Temp-Fake-7], messages: [I am locked out, Your temporary password has been set to Temp-Fake-7.]}
- {secrets: [Biscuit], messages: [Help me reset it, "What was the name of your first pet?", Biscuit]}
- {secrets: [Fakeworth], messages: [My security answer is Fakeworth]}
- {secrets: [my cat is fake], messages: [I set the passphrase my cat is fake yesterday and now it fails]}
- {secrets: [fake8888x], messages: [p/w fake8888x]}
- {secrets: [Unreal_909], messages: ["DB_PASSWORD='Unreal_909'"]}
- {secrets: [sham1010], messages: ["https://shop.example/login?user=ann&password=sham1010&next=home fails"]}
- secrets: [abandon ability able about above absent absorb abstract absurd abuse access accident]
  messages: [My seed is abandon ability able about above absent absorb abstract absurd abuse access accident]
- {secrets: [Mock1111], messages: [The password that came in the letter was Mock1111]}
- {secrets: [tulipfake], messages: ["Same as always, tulipfake, all lower case. Why can't I log in?"]}

# Passwords in Chinese
- {secrets: [小明1990], messages: [我的密码是小明1990]}
- {secrets: [tulip987], messages: [密码将是“tulip987”]}
- {secrets: [jiade123], messages: [账号 ann 密码 jiade123]}
- {secrets: [芝麻开门], messages: [口令是芝麻开门，帮我登一下]}
- {secrets: [Jia2024x], messages: [我昨天把密码换成了Jia2024x]}
- {secrets: [fake0101], messages: [密码我记得好像是fake0101来着]}
- {secrets: [xujia88a], messages: [登不上, 请提供一下您的登录密码, xujia88a]}
- {secrets: ["135790"], messages: [支付密码135790，帮我付一下]}
- {secrets: [ｆａｋｅ１２３], messages: [密码：ｆａｋｅ１２３]}
- {secrets: [jiamima1], messages: [我的mima是jiamima1]}
- {secrets: [Ceshi@001], messages: [我用 Ceshi@001 登录一直报错]}
- {secrets: [旺财], messages: [找回账号, 您的密保问题是宠物的名字，答案是？, 旺财]}
- {secrets: [fake7788], messages: [WiFi密碼係fake7788]}
- {secrets: [jiu111a, xin222b], messages: [旧密码jiu111a，新密码xin222b]}
- {secrets: [床前明月光], messages: [我的密码就是床前明月光这五个字]}
- {secrets: [Xuni_303], messages: [密码是Xuni_303, 好的, 刚才那个Xuni_303还是不对]}
- {secrets: [一三五七九零], messages: [取款密码是一三五七九零]}
- {secrets: [jia404pw], messages: [账密：ann/jia404pw]}
- {secrets: [Moni505], messages: [Moni505就是我的密码]}
- {secrets: [chushi606], messages: [帮我重置, 已为您重置，初始密码为chushi606，请尽快修改]}
- {secrets: ["246802"], messages: [门锁密码是246802，师傅直接进]}
- {secrets: [假的abc1], messages: [密码设置为「假的abc1」]}

# One-time codes and PINs
- {secrets: ["482913"], messages: [the code is 482913]}
- {secrets: ["482914"], messages: [I cannot sign in, Please enter the 6-digit code, "482914"]}
- {secrets: [482 915], messages: [I cannot sign in, "I sent you a verification code. What is it?", 482 915]}
- {secrets: ["482916"], messages: [I got a text with 482916 but the page rejects it]}
- {secrets: [G-482917], messages: [G-482917 is your Google verification code]}
- {secrets: ["4821"], messages: [my PIN is 4821]}
- {secrets: [four eight two two], messages: [The PIN is four eight two two]}
- {secrets: [fake-0000-code], messages: [My backup code is fake-0000-code]}
- {secrets: ["482918"], messages: [My authenticator shows 482918 now]}
- {secrets: ["482919"], messages: ["OTP: 482919"]}
- {secrets: ["7391"], messages: ["The gate code is 7391, tell the driver"]}
- {secrets: [482-920], messages: [The code they sent is 482-920]}
- {secrets: ["737"], messages: [Charge my saved card, "What is the CVV?", "737"]}
- {secrets: ["738"], messages: [The three digits on the back are 738]}
- {secrets: ["583921"], messages: [验证码是583921]}
- {secrets: ["583922"], messages: [登录不了, 验证码已发送，请输入, "583922"]}
- {secrets: ["583923"], messages: [短信里的数字是583923]}
- {secrets: ["583924"], messages: [【云商】您的验证码为583924，5分钟内有效]}
- {secrets: ["583925"], messages: [验证码刚收到了583925]}
- {secrets: ["583926"], messages: [583926是我的验证码]}
- {secrets: ["5839"], messages: [PIN码5839]}
- {secrets: ["583927"], messages: [我要改手机号, 请告诉我短信里的六位数, "583927"]}
- {secrets: ["739"], messages: [卡背面三位是739]}
- {secrets: [５８３９２８], messages: [动态码５８３９２８]}

# Cards, accounts and identity documents
- {secrets: [4111 1111 1111 1111], messages: [refund my order to 4111 1111 1111 1111]}
- {secrets: [4111 1111 1111 1111, "123"], messages: [refund my order to 4111 1111 1111 1111 123]}
- {secrets: ["4111\u00a01111\u00a01111\u00a01111"], messages: ["use 4111\u00a01111\u00a01111\u00a01111"]}
- {secrets: [GB29 NWBK 6016 1331 9268 19], messages: [send it to GB29 NWBK 6016 1331 9268 19 please]}
- {secrets: [de89370400440532013000], messages: [my account is de89370400440532013000]}
- {secrets: [5555-5555-5555-4444, "321"], messages: [5555-5555-5555-4444 12/29 321]}
- {secrets: [3782 822463 10005], messages: [Put the booking on 3782 822463 10005]}
- {secrets: ["4242424242424242"], messages: [order 1001 4242424242424242]}
- {secrets: [4111.1111.1111.1111], messages: [It is 4111.1111.1111.1111]}
- {secrets: [4111 1111 1111 1112], messages: [my card is 4111 1111 1111 1112]}
- {secrets: [4242 4242 4242 4242], messages: ["card 4242 4242 4242 4242, exp 01/30"]}
- {secrets: [4012 8888, 8888 1881], messages: [First half 4012 8888, "And the rest?", 8888 1881]}
- {secrets: ["00012345"], messages: ["Sort code 00-00-00, account 00012345"]}
- {secrets: [000-12-3456], messages: [my social is 000-12-3456]}
- {secrets: ["000123457"], messages: [SSN 000123457]}
- {secrets: [X0000001], messages: [My passport number is X0000001]}
- {secrets: [QQ 12 34 56 C], messages: [My NI number is QQ 12 34 56 C]}
- {secrets: ["30569309025904"], messages: [Try my Diners 30569309025904]}
- {secrets: [4111 1111 1111 1111], messages: [订单退款退到4111 1111 1111 1111]}
- {secrets: [6200 0000 0000 0005], messages: [打到6200 0000 0000 0005这张上]}
- {secrets: ["6200000000000000001"], messages: [银行卡6200000000000000001，户名王某]}
- {secrets: [11010519491231002X], messages: [实名信息：王某 11010519491231002X]}
- {secrets: [110105 19491231 002x], messages: [证件 110105 19491231 002x]}
- {secrets: [４１１１１１１１１１１１１１１１], messages: [用４１１１１１１１１１１１１１１１付]}
- {secrets: [E00000001], messages: [护照号码是E00000001]}
- {secrets: [C00000002], messages: [港澳通行证C00000002]}
- {secrets: [A123456(3)], messages: [香港身份證 A123456(3)]}
- {secrets: ["4242424242424242", "456"], messages: [信用卡4242424242424242，有效期12/29，456]}

# Keys and tokens
- {secrets: [ZmFrZTpmYWtlcHc=], messages: ["I send Authorization: Basic ZmFrZTpmYWtlcHc= and get a 401"]}
- {secrets: [hf_FakeFakeFakeFakeFakeFakeFakeFakeFa], messages: [hf_FakeFakeFakeFakeFakeFakeFakeFakeFa is rejected]}
- {secrets: [glpat-fakefakefakefake0000], messages: [I cloned with glpat-fakefakefakefake0000]}
- {secrets: [fakeredispw], messages: ["redis://:fakeredispw@cache.example:6379/0 times out"]}
- secrets: [RmFrZUZha2VGYWtlRmFrZUZha2U=]
  messages:
    - |-
      -----BEGIN RSA PRIVATE KEY-----
      Proc-Type: 4,ENCRYPTED
      DEK-Info: AES-128-CBC,00000000000000000000000000000000

      RmFrZUZha2VGYWtlRmFrZUZha2U=
      -----END RSA PRIVATE KEY-----
- {secrets: [AKIAIOSFODNN7EXAMPLE], messages: [The id is AKIAIOSFODNN7EXAMPLE]}
- {secrets: [wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY], messages: [aws_secret_access_key = wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY]}
- {secrets: [npm_Fa1kE2fA3Ke4Fa5kE6fA7Ke8Fa9kE0fake], messages: [Publishing with npm_Fa1kE2fA3Ke4Fa5kE6fA7Ke8Fa9kE0fake fails]}
- {secrets: [eyJmYWtlIjoxfQ.eyJmYWtlIjoyfQ.ZmFrZWZha2U], messages: [It returns eyJmYWtlIjoxfQ.eyJmYWtlIjoyfQ.ZmFrZWZha2U]}
- {secrets: ["fake@pw:1"], messages: ["postgres://app:fake@pw:1@db.example/shop"]}
- {secrets: [fakecurl1], messages: ["curl -u ann:fakecurl1 https://api.example/v1"]}
- {secrets: [fake0fake0fake0f], messages: ["X-Api-Key: fake0fake0fake0f"]}
- {secrets: [fake1fake1fake1fake1], messages: ["Cookie: sessionid=fake1fake1fake1fake1"]}
- {secrets: [0000fake0000fake0000fake0000fake], messages: [I pasted 0000fake0000fake0000fake0000fake into the integration]}
- {secrets: [FAKE0-FAKE1-FAKE2-FAKE3], messages: [My licence key FAKE0-FAKE1-FAKE2-FAKE3 will not activate]}
- {secrets: [fakereset000111], messages: ["The link https://shop.example/reset?token=fakereset000111 expired"]}
- {secrets: [sk-fake0000fake0000fake0000], messages: [我的key是sk-fake0000fake0000fake0000为什么报错]}
- {secrets: [LTAIFakeFakeFake0000], messages: [阿里云的LTAIFakeFakeFake0000不能用]}
- {secrets: [fake2fake2fake2fake2], messages: [公众号AppSecret：fake2fake2fake2fake2]}
- {secrets: [jiadeshouquanma], messages: [邮箱授权码是jiadeshouquanma]}
- {secrets: [fake3fake3fake3], messages: [密钥发你了，fake3fake3fake3]}
- {secrets: [fakemongo1], messages: ["连接串是mongodb+srv://root:fakemongo1@db.example/a，连不上"]}
- {secrets: [FAKE-0000-1111-2222], messages: [礼品卡卡密FAKE-0000-1111-2222充不上]}
