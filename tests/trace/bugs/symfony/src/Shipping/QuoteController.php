<?php
namespace App\Shipping;

use App\Entity\Order;
use Doctrine\ORM\EntityManagerInterface;
use Symfony\Bundle\FrameworkBundle\Controller\AbstractController;
use Symfony\Component\HttpFoundation\Response;
use Symfony\Component\Routing\Annotation\Route;
use Symfony\Contracts\EventDispatcher\EventDispatcherInterface;

class QuoteController extends AbstractController
{
    #[Route('/quotes/{id}')]
    public function show(int $id, EntityManagerInterface $entities, EventDispatcherInterface $events): Response
    {
        $order = $entities->find(Order::class, $id);
        $quote = $events->dispatch(new Quote($order->getProduct()->getPrice() * $order->getQty()), 'quote.made');
        return $this->render('quote.html.twig', ['order' => $order, 'quote' => $quote]);
    }
}
