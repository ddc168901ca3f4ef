import { has } from "../support/client.ts";
import { realScenarios } from "../support/real-apps.ts";

const CONTROLLER = "src/Controller/NoticeController.php";

const symfony = realScenarios("symfony", {
  servers: ["nginx"],
  files: {
    [CONTROLLER]: String.raw`<?php
namespace App\Controller;
use Symfony\Component\{HttpFoundation\Response, Mime\Email, Routing\Annotation\Route};
use Symfony\Component\Mailer\{Mailer, Transport};
require_once 'Symfony/Component/Mailer/autoload.php';
class NoticeController extends \Symfony\Bundle\FrameworkBundle\Controller\AbstractController {
    #[Route('/notice')]
    function notice() {
        $mail = (new Email())->from('a@shop.test')->to('b@shop.test')->subject('Käse')->text('Hi');
        (new Mailer(Transport::fromDsn('null://null')))->send($mail); // send
        return new Response('sent');
    }
}`,
  },
});

symfony("a mail that the null transport takes says so", async ({ call, url, at }) => {
  has(
    await call("request", { url: url("notice") }),
    "1 mail",
    `mail to b@shop.test: "Käse" (the null transport discarded it) ← ${at(CONTROLLER, "send")}`,
  );
});
