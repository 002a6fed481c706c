// What mail clients write above a forwarded or answered mail, in their languages. All in lower case.

const list = (words: string) => words.split(/\s*,\s*/);

export const FROM = list(`from, von, de, da, van, från, fra, frá, od, lähettäjä, feladó, de la, kimden, gönderen, от,
  от кого, від, από, מאת, من, از, 发件人, 寄件者, 寄件人, 差出人, 送信元, 보낸 사람, 보낸사람, จาก, từ, dari, प्रेषक, nuo, saatja,
  šalje, mittente, expéditeur, remitente, absender, afzender, nadawca, отправитель`);

export const SENT = list(`sent, gesendet, envoyé, enviado, enviado el, enviada, enviada em, inviato, verzonden, skickat,
  sendt, wysłano, wysłane, odesláno, odoslané, lähetetty, elküldve, küldve, trimis, gönderildi, отправлено, надіслано,
  στάλθηκε, נשלח, تم الإرسال, 发送时间, 寄件日期, 送信日時, 보낸 날짜, 보낸날짜, ส่ง, đã gửi, dikirim, भेजा गया`);

export const SUBJECT = list(`subject, betreff, objet, sujet, asunto, assunto, oggetto, onderwerp, ämne, emne, temat,
  předmět, predmet, aihe, tárgy, subiect, konu, тема, θέμα, נושא, الموضوع, موضوع, 主题, 主旨, 件名, 제목, เรื่อง, chủ đề,
  subjek, विषय`);

export const DATE_OR_TO = list(`date, datum, fecha, data, dato, dátum, päiväys, tarih, дата, ημερομηνία, תאריך, التاريخ,
  日期, 时间, 日付, 日時, 날짜, to, cc, an, à, a, para, aan, till, til, do, komu, vastaanottaja, címzett, către, kime, кому,
  προς, אל, إلى, 收件人, 收件者, 宛先, 받는 사람, 받는사람`);

export const BANNERS = list(`forwarded message, original message, begin forwarded message, weitergeleitete nachricht,
  ursprüngliche nachricht, original-nachricht, originalnachricht, anfang der weitergeleiteten nachricht,
  message transféré, message d'origine, message original, début du message réexpédié, début du message transféré,
  mensaje reenviado, mensaje original, inicio del mensaje reenviado, mensagem encaminhada, mensagem original,
  início da mensagem encaminhada, messaggio inoltrato, messaggio originale, inizio messaggio inoltrato,
  doorgestuurd bericht, oorspronkelijk bericht, begin doorgestuurd bericht, vidarebefordrat meddelande,
  ursprungligt meddelande, videresendt melding, opprinnelig melding, videresendt meddelelse, oprindelig meddelelse,
  wiadomość przekazana, wiadomość oryginalna, oryginalna wiadomość, přeposlaná zpráva, původní zpráva,
  välitetty viesti, alkuperäinen viesti, továbbított üzenet, eredeti üzenet, iletilen ileti, orijinal mesaj,
  пересылаемое сообщение, пересланное сообщение, исходное сообщение, начало переадресованного сообщения,
  переслане повідомлення, προωθημένο μήνυμα, הודעה שהועברה, الرسالة الأصلية, 转发的邮件, 转发邮件, 原始邮件, 轉寄的郵件,
  原始郵件, 転送メッセージ, 転送されたメッセージ, 元のメッセージ, 전달된 메시지, 원본 메시지`);

export const WROTE =
  list(`wrote, schrieb, a écrit, escribió, escreveu, ha scritto, schreef, skrev, napisał, pisze, napsal,
  kirjoitti, írta, a scris, yazdı, написал, пишет, пише, έγραψε, כתב, كتب, 写道, 寫道, 書きました, 작성, đã viết, menulis`);
